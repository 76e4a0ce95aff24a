"""Gathers the evidence for each layer."""
