"""Every sentence that a user reads passes through `_` or `ngettext`, so that it can be translated."""

import gettext

from memlight.bundled import RESOURCES

_translation = gettext.translation("memlight", RESOURCES / "locale", fallback=True)
_ = _translation.gettext
ngettext = _translation.ngettext
