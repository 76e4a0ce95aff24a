"""The Changes tab: what the agent learned and dropped, and the history of checks and repairs."""
