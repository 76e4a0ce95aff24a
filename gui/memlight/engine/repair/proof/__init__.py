"""Whether a repair worked, read from the evidence after it and never from its commands."""
