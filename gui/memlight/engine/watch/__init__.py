"""Noticing changes, failures and losses."""
