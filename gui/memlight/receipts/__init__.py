"""Content-free, signed documents of a check."""
