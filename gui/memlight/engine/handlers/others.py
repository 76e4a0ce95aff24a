"""Registers every handler that a plain check can do without."""

from memlight.engine.handlers import asking, chats, keeping, machines, memory, records, repairing, tracing  # noqa: F401
