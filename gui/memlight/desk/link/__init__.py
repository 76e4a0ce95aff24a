"""The ways to an engine: one in this process, or a child that speaks lines of JSON."""
