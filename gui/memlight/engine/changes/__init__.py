"""What was added to the memory, changed and removed: who did it, and what a file said on an earlier day."""
