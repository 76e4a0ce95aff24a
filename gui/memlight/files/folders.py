"""Where this user's settings and data are. Apart from `store`, so that a launch need not load that first."""

from pathlib import Path

import platformdirs


def user_folders() -> tuple[Path, Path]:
    """The folder for settings, and the one for data."""
    return platformdirs.user_config_path("memlight"), platformdirs.user_data_path("memlight")
