"""Looking at paths, private folders, atomic writes and versioned documents."""
