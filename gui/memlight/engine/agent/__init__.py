"""One agent as it is on disk now, and the connection to its OpenClaw."""
