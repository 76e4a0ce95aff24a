"""One agent over time."""
