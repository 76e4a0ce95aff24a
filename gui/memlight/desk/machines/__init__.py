"""Other computers and containers: which the owner added, and how an engine is started there."""
