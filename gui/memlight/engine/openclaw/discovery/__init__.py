"""Finding OpenClaw: its state folders, its service and its program."""
