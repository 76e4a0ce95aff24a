"""The one dialog that serves every repair, and its counterpart for undo."""
