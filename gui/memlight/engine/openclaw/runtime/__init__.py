"""Asking OpenClaw itself, through its gateway or its command line."""
