"""Bounds that keep a check quick whatever it meets. All are well above real use."""

MAX_FILES = 200_000
MAX_CONFIG_BYTES = 8 * 2**20
MAX_INCLUDE_DEPTH = 10
MAX_INCLUDED_FILES = 500
MAX_OUTPUT_BYTES = 32 * 2**20
