"""One agent as it is on disk now."""
