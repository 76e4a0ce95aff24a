"""One module for each layer's repairs. A repair tells the planner what it wants, and returns its summary."""
