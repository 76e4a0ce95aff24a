"""Every passage that Memlight has seen in an agent's memory, and the losses among them."""
