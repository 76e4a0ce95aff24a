"""Offline help: the user manual, then a page for each light and each state, built from the catalogue."""

import re
from html import escape, unescape

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, REASONS, STATES
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Layer, State
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.widgets.basic import SearchBox, column, named, row
from memlight.ui.widgets.manual import PageView, pages
from memlight.ui.widgets.theme import font


def _page(title: str, *sections: tuple[str, str]) -> str:
    body = "".join(
        f'<p style="margin:14px 0 2px; font-weight:600">{escape(heading)}</p>'
        f'<p style="margin:0">{escape(text)}</p>'
        for heading, text in sections
        if text
    )
    return f"<h1>{escape(title)}</h1>{body}"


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
        *((_("Repair: {title}", title=repair.title), repair.explanation) for repair in repairs),
        (_("Where no repair is offered") if entry.actions else _("What to do"), entry.advice),
        (_("How it is proved"), entry.verification),
        (_("Its name in a receipt"), state.value),
    )


class Help(Sheet):
    def __init__(self, parent: QWidget, about: Finding | None = None) -> None:
        super().__init__(parent, "helpDialog", _("Help"), width=1000)
        self._topics = named(QListWidget(), "topics", _("Topics"))
        self._topics.setFixedWidth(max(300, 15 * self.fontMetrics().height()))
        self._topics.setTextElideMode(Qt.TextElideMode.ElideNone)
        self._topics.setWordWrap(True)
        self._topics.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        text = self._text = PageView()
        self._words = named(SearchBox(_("Search the help")), "helpWords")
        self._words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._words.textChanged.connect(self._search)
        self._words.downward.connect(self._topics.setFocus)
        self._topics.currentItemChanged.connect(self._show)

        manual = {name: self._add(title, page) for name, (title, page) in pages().items()}
        text.anchorClicked.connect(lambda link: self._topics.setCurrentItem(manual[link.path()]))
        wanted = self._topics.item(0)
        title = _("Why a light is unknown")
        reasons = _page(title, *((reason.why, reason.next_test) for reason in REASONS.values()))
        unknown = self._add(title, reasons)
        for layer, entry in LAYERS.items():
            item = self._add(entry.title, _layer(layer), strong=True)
            if about and about.layer is layer and about.state not in STATES:
                wanted = unknown if about.reason else item
            for state in (state for state in STATES if STATES[state].layer is layer):
                item = self._add(STATES[state].title, _state(state))
                if about and about.state is state:
                    wanted = item
        self.set_page(row(column(self._words, self._topics), text, gap=12, grow=1), fill=True)
        self.set_buttons(self.cancel_button(_("Close")))
        self.fit(600)
        self._topics.setCurrentItem(wanted)

    def _show(self, item: QListWidgetItem | None) -> None:
        self._text.show_page(
            item.data(Qt.ItemDataRole.UserRole) if item else _page(_("No page has these words"))
        )
        if item and (words := self._words.text().split()) and not self._text.find(" ".join(words)):
            self._text.find(words[0])
        QTimer.singleShot(0, self._text, self._text.ensureCursorVisible)  # once the pictures have their size

    def _search(self, typed: str) -> None:
        """Lists only the pages that have every word, and opens the first."""
        words, items = typed.casefold().split(), list(map(self._topics.item, range(self._topics.count())))
        for item in items:
            text = unescape(re.sub("<[^>]*>", " ", item.data(Qt.ItemDataRole.UserRole))).casefold()
            item.setHidden(not all(word in text for word in words))
        self._topics.setCurrentRow(next((n for n, item in enumerate(items) if not item.isHidden()), -1))
        self._show(self._topics.currentItem())

    def _add(self, title: str, page: str, *, strong: bool = False) -> QListWidgetItem:
        item = QListWidgetItem(title, self._topics)
        item.setData(Qt.ItemDataRole.UserRole, page)
        item.setFont(font(strong=strong))
        return item
