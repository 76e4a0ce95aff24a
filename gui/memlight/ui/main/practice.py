"""Sample agents in a window of their own, with an engine of their own. The real ones stay watched."""

from functools import partial

from memlight.api.agents import StartPractice
from memlight.desk.link.launch import engine_command
from memlight.model.language import _
from memlight.ui.dialogs.sheet import tell
from memlight.ui.main.window_base import WindowBase
from memlight.ui.widgets.basic import Button


def _practice_window(real: WindowBase) -> WindowBase:
    window = type(real)(
        real.agent_lists.here.worker.link.beside(engine_command(practice=True)), parent_window=real
    )
    window.setWindowTitle(_("Memlight: practice"))
    window.sidebar.settings.hide()
    window.sidebar.add_machine.hide()
    window.sidebar.setFixedWidth(window.sidebar.minimumWidth() + 40)  # the samples have long names
    window.setMinimumWidth(min(window.minimumWidth() + 40, window.screen().availableSize().width()))
    words = _("Practice. These sample agents live in a scratch folder. Nothing here touches your own.")
    window.banners.put("practice", words, Button(_("Leave practice"), window.close, name="leavePractice"))
    window.restoreGeometry(real.saveGeometry())
    return window


def practise(real: WindowBase) -> None:
    def begin(nothing: None) -> None:
        real.practice = window = _practice_window(real)
        window.ended.connect(partial(end, window))
        window.show()
        real.setEnabled(True)
        real.hide()

    def end(window: WindowBase) -> None:
        real.practice = None
        real.come_forward()
        window.deleteLater()
        real.agent_lists.here.worker.start(
            StartPractice(begin=False), lambda nothing: None, real.banners.notice
        )

    def refused(message: str) -> None:
        real.setEnabled(True)
        tell(real, _("The sample agents could not be made"), message)

    if real.practice:
        real.come_forward()
    elif real.isEnabled():
        real.setEnabled(False)  # a double click must not make two
        real.agent_lists.here.worker.start(StartPractice(begin=True), begin, refused)
