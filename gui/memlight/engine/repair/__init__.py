"""The repairs, and the before-and-after procedure that they share."""
