"""Finding a fact, and following it through the layers."""
