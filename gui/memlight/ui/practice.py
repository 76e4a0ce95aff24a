"""Sample agents in a window of their own. The real ones stay watched behind it."""

from functools import partial

from memlight.engine.check.practice import end_practice, start_practice
from memlight.engine.services import Services
from memlight.model.language import _
from memlight.model.work import Refused
from memlight.ui.dialogs.sheet import tell
from memlight.ui.widgets import Button
from memlight.ui.window import Window


class PracticeWindow(Window):
    def __init__(self, services: Services, real: Window) -> None:
        super().__init__(services, parent_window=real)
        self.setWindowTitle(_("Memlight: practice"))
        self.sidebar.settings.hide()
        self.sidebar.setFixedWidth(self.sidebar.minimumWidth() + 40)  # the samples have long names
        self.setMinimumWidth(self.minimumWidth() + 40)
        words = _("Practice. These sample agents live in a scratch folder. Nothing here touches your own.")
        self.banners.put("practice", words, Button(_("Leave practice"), self.close, name="leavePractice"))
        self.restoreGeometry(real.saveGeometry())


def practise(real: Window) -> None:
    def begin(services: Services) -> None:
        real.practice = window = PracticeWindow(services, real)
        window.ended.connect(partial(end, window))
        window.show()
        real.setEnabled(True)
        real.hide()

    def end(window: Window) -> None:
        real.practice = None
        real.come_forward()
        window.deleteLater()
        try:
            end_practice(window.board.services)
        except Refused as refusal:
            real.banners.notice(str(refusal))

    def refused(message: str) -> None:
        real.setEnabled(True)
        tell(real, _("The sample agents could not be made"), message)

    if real.practice:
        real.come_forward()
    elif real.isEnabled():
        real.setEnabled(False)  # a double click must not make two
        real.board.worker.start(lambda job: start_practice(real.board.services), begin, refused)
