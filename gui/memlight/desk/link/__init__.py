"""The ways to an engine: in this process, in a child that speaks lines of JSON, or on another machine."""
