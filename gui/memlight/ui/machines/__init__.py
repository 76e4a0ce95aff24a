"""Other computers and containers in the window. Each has a board, a link and an engine of its own."""
