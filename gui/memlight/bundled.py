"""Where the files that ship with the app are: inside the package once built, two levels up in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE if (PACKAGE / "resources").is_dir() else PACKAGE.parent.parent

RESOURCES = _ROOT / "resources"
ICONS = _ROOT / "icons"
MANUAL = _ROOT / "docs" / "user"
ENGINES = _ROOT / "engines"  # for other machines; only the installers come with them
