"""Layers, states, evidence and the rules that judge them. No I/O."""
