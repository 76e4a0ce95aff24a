"""Memlight. The supported interface is the `memlight` command; every module here is internal."""

__version__ = "0.1.0"
