"""Frozen beside the app and never shipped: imports the modules that it is given, as the app would."""

import importlib
import sys

for name in sys.argv[1:]:
    importlib.import_module(name)
