"""Other computers and containers in the window. Each has its own agent list, link and engine."""
