"""Backups as the desk sees them: one zip for the agents of all machines."""
