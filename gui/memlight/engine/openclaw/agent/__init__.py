"""What the config means for one agent."""
