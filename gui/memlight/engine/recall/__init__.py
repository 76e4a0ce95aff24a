"""Whether searches give the agent its notes back, and the undated copies that keep old ones from fading."""
