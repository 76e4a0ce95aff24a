"""Where the files that ship with the app are: inside the package once built, two levels up in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent.parent

RESOURCES = _ROOT / "resources"
ICONS = _ROOT / "icons"
