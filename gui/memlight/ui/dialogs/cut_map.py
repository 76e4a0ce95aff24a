"""The cut map on its own, as opened from the Startup light."""

from PySide6.QtWidgets import QWidget

from memlight.model.cutmap import CutMap
from memlight.model.language import _
from memlight.ui.cut_map import Gauge, Shares, meters, shaded_text, what_is_lost
from memlight.ui.dialogs.sheet import Sheet


class CutMapDialog(Sheet):
    def __init__(self, parent: QWidget, cut: CutMap) -> None:
        super().__init__(
            parent, "cutMapDialog", _("What a new session receives"), what_is_lost(cut), width=820
        )
        gauge, shares = Gauge(_("It fits")), Shares()
        gauge.show_map(cut)
        shares.show_map(cut)
        self.set_page(meters(gauge, shares), shaded_text(cut), fill=True)
        self.set_buttons(self.cancel_button(_("Close")))
        self.fit(620)
