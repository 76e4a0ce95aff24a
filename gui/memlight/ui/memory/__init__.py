"""The Memory view: reading, correcting and reviewing what the agent remembers."""
