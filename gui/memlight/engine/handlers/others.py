"""Registers every handler that a plain check can do without."""

from memlight.engine.handlers import (
    auto_check,  # noqa: F401
    backups,  # noqa: F401
    changes,  # noqa: F401
    chats,  # noqa: F401
    edits,  # noqa: F401
    machines,  # noqa: F401
    memory,  # noqa: F401
    records,  # noqa: F401
    repairs,  # noqa: F401
    stored_data,  # noqa: F401
    traces,  # noqa: F401
    updates,  # noqa: F401
)
