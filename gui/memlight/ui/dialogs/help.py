"""Offline help: a page for the basics, each layer and each state, all built from the catalogue."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, REASONS, STATES
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Layer, State
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.theme import font
from memlight.ui.widgets import row
from memlight.ui.wording import RECEIPT_LIMITS


def _page(title: str, *sections: tuple[str, str]) -> str:
    body = "".join(
        f'<p style="margin:14px 0 2px; font-weight:600">{escape(heading)}</p>'
        f'<p style="margin:0">{escape(text)}</p>'
        for heading, text in sections
        if text
    )
    return f'<h3 style="font-weight:600">{escape(title)}</h3>{body}'


def _basics() -> str:
    return _page(
        _("How Memlight works"),
        (
            _("Eight lights, in order"),
            _(
                "A memory passes eight layers on its way from the disk to a decision. The first one that "
                "fails is the cause, and only that one offers a repair. Follow the main button."
            ),
        ),
        (
            _("Outlined and filled shapes"),
            _("An outline is a prediction from the files. A filled shape is what OpenClaw was seen to do."),
        ),
        (
            _("Dashed rings"),
            _("An empty ring has not been checked yet. With a question mark, Memlight tried and could not."),
        ),
        (
            _("Three checks"),
            _(
                "“Check again” reads the files, and is free. “Ask OpenClaw” also runs a test search. “Test a "
                "fresh session” makes a few short model calls, and tells you how many first."
            ),
        ),
        (
            _("Repairs"),
            _("You see each change before it is made, and its proof afterwards. The Agent menu can undo it."),
        ),
        (
            _("One thing that it forgot"),
            _("Type a few words of it in the box at the top. Memlight finds it, and shows where it stops."),
        ),
        (
            _("Watching"),
            _(
                "While Memlight runs, the lights follow every change, and a new failure is told once. "
                "History shows what changed. The Agent menu’s safety net can bring back lost text."
            ),
        ),
        (_("Receipts"), RECEIPT_LIMITS),
    )


def _layer(layer: Layer) -> str:
    entry = LAYERS[layer]
    return _page(
        entry.title,
        (_("The question"), entry.question),
        (_("When it works"), entry.working),
        *((state.title, state.impact) for state in STATES.values() if state.layer is layer),
    )


def _state(state: State) -> str:
    entry = STATES[state]
    repairs = (ACTIONS[action] for action in entry.actions)
    return _page(
        entry.title,
        (f"{LAYERS[entry.layer].title}: {LIGHTS[entry.light]}", entry.impact),
        *((_("Repair: {title}").format(title=repair.title), repair.explanation) for repair in repairs),
        (_("Where no repair is offered") if entry.actions else _("What to do"), entry.advice),
        (_("How it is proved"), entry.verification),
        (_("Its name in a receipt"), state.value),
    )


class Help(Sheet):
    def __init__(self, parent: QWidget, about: Finding | None = None) -> None:
        super().__init__(parent, "helpDialog", _("Help"), width=860)
        self._topics = QListWidget()
        self._topics.setObjectName("topics")
        self._topics.setAccessibleName(_("Topics"))
        self._topics.setFixedWidth(300)
        self._topics.setWordWrap(True)
        self._topics.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        text = QTextBrowser()
        text.setObjectName("helpText")
        text.setAccessibleName(_("Help text"))
        text.document().setDocumentMargin(18)
        self._topics.currentItemChanged.connect(
            lambda item: text.setHtml(item.data(Qt.ItemDataRole.UserRole))
        )

        wanted = self._add(_("How Memlight works"), _basics(), strong=True)
        title = _("Why a light is unknown")
        reasons = _page(title, *((reason.why, reason.next_test) for reason in REASONS.values()))
        unknown = self._add(title, reasons, strong=True)
        for layer, entry in LAYERS.items():
            item = self._add(entry.title, _layer(layer), strong=True)
            if about and about.layer is layer and about.state not in STATES:
                wanted = unknown if about.reason else item
            for state in (state for state in STATES if STATES[state].layer is layer):
                item = self._add(STATES[state].title, _state(state))
                if about and about.state is state:
                    wanted = item
        self.set_page(row(self._topics, text, gap=12), fill=True)
        self.set_buttons(self.cancel_button(_("Close")))
        self.fit(600)
        self._topics.setCurrentItem(wanted)

    def _add(self, title: str, page: str, *, strong: bool = False) -> QListWidgetItem:
        item = QListWidgetItem(title, self._topics)
        item.setData(Qt.ItemDataRole.UserRole, page)
        item.setFont(font(strong=strong))
        return item
