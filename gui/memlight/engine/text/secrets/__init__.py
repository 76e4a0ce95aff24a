"""The rules by which `keys` finds secrets. Each gives the start and end of what it finds."""
