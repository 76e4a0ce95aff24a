"""Requests, replies and events: plain values, and all that a screen may know."""
