"""The memory as the owner reads and reviews it."""
