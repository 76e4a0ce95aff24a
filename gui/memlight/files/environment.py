"""This user's folders, and the variables for a program that Memlight starts."""

import sys
from collections.abc import Mapping
from pathlib import Path

import platformdirs


def child_environment(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables for a child, without the frozen app's library paths, which break Node and ssh."""
    ours = ("_PYI_", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH", "LD_LIBRARY_PATH_ORIG")
    env = {name: value for name, value in environ.items() if not name.startswith(ours)}
    if "LD_LIBRARY_PATH_ORIG" in environ or getattr(sys, "frozen", False):
        env.pop("LD_LIBRARY_PATH", None)
        if original := environ.get("LD_LIBRARY_PATH_ORIG"):
            env["LD_LIBRARY_PATH"] = original
    return env


def user_folders() -> tuple[Path, Path]:
    """The folder for settings, and the one for data."""
    return platformdirs.user_config_path("memlight"), platformdirs.user_data_path("memlight")
