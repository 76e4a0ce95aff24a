"""Carrying steps out, and taking them back."""
