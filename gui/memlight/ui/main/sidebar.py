"""Machines, profiles and their agents, each with its overall light."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from memlight.model.language import _, ngettext
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.basic import STRETCH, Button, column, label, named, plain_tip, row
from memlight.ui.widgets.measures import sidebar_width
from memlight.ui.widgets.shapes import Logo, paint_shape
from memlight.ui.widgets.theme import colours, font
from memlight.ui.wording.findings import short_count
from memlight.ui.wording.looks import Shape

_SHAPE = Qt.ItemDataRole.UserRole
_WORD = Qt.ItemDataRole.UserRole + 1
_COUNT = Qt.ItemDataRole.UserRole + 2
Index = QModelIndex | QPersistentModelIndex


def _paint_count(painter: QPainter, line: QRect, count: int) -> int:
    """Paints a badge at the end of the line, and returns the width that it takes."""
    if not count:
        return 0
    painter.setFont(font(0.85, strong=True))
    width = max(line.height(), painter.fontMetrics().horizontalAdvance(short_count(count)) + 12)
    badge = QRectF(line.right() - width, line.top(), width, line.height())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours().accent))
    painter.drawRoundedRect(badge, line.height() / 2, line.height() / 2)
    painter.setPen(QColor("white"))
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, short_count(count))
    return width + 6


class _Painter(QStyledItemDelegate):
    """Paints the rows. It asks the list for its state, since loading QStyle would slow the launch."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = option.fontMetrics.height()
        return QSize(0, 2 * line + 18 if index.data(_SHAPE) else line + 18)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        shades, area, line = colours(), option.rect, option.fontMetrics.height()

        def write(text: str, place: QRect, colour: str, scale: float, *, strong: bool) -> None:
            painter.setFont(font(scale, strong=strong))
            painter.setPen(QColor(colour))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)

        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if shape := index.data(_SHAPE):
            if index.row() == self._view.currentRow():
                by_keyboard = self._view.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
                ringed = by_keyboard and self._view.hasFocus()
                painter.setPen(QPen(QColor(shades.link if ringed else shades.selected), 2))
                painter.setBrush(QColor(shades.selected))
                painter.drawRoundedRect(QRectF(area).adjusted(1, 2, -1, -2), 7, 7)
            paint_shape(painter, QRectF(area.left() + 11, area.center().y() - 9, 20, 20), Shape(shape))
            place = QRect(area.left() + 42, area.top() + 8, area.width() - 50, line)
            taken = _paint_count(painter, place, index.data(_COUNT))
            write(index.data(), place.adjusted(0, 0, -taken, 0), shades.text, 1, strong=True)
            write(index.data(_WORD), place.translated(0, line + 1), shades.muted, 0.92, strong=False)
        else:
            write(index.data(), area.adjusted(12, 8, -8, 0), shades.muted, 0.88, strong=True)
        painter.restore()


def _titles(agents: Sequence[AgentState]) -> dict[AgentState, tuple[str, object]]:
    """The title above each, and what tells two groups with the same title apart."""
    places = {agent: (agent.machine, agent.target.state_dir) for agent in agents}
    profiles = Counter(machine for machine, _folder in set(places.values()))

    def title(agent: AgentState) -> str:
        several = profiles[agent.machine] > 1
        if not any(profiles):
            return _("Profile: {name}", name=agent.profile) if several else _("Agents")
        machine = agent.machine.name if agent.machine else _("This computer")
        return _("{machine}: {profile}", machine=machine, profile=agent.profile) if several else machine

    return {agent: (title(agent), place) for agent, place in places.items()}


class Sidebar(QFrame):
    chosen = Signal(AgentState)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(sidebar_width())
        self._items: dict[AgentState, QListWidgetItem] = {}
        self._list = named(QListWidget(), "agents", _("Agents"))
        self._list.setItemDelegate(_Painter(self._list))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentItemChanged.connect(self._announce)
        self.setFocusProxy(self._list)
        self.add_machine = Button(_("Add a machine…"), kind="link", name="addMachine")
        self.back_up = Button(_("Back up…"), kind="link", name="backUp")
        self._last_backup = label(scale=0.88, muted=True, name="lastBackup")
        self.settings = Button(_("Settings"), kind="link", name="openSettings")
        self.help = Button(_("Help"), kind="link", name="openHelp")
        name = row(
            Logo(28), label("Memlight", scale=1.15, strong=True, wrap=False), STRETCH, margins=(7, 0, 0, 0)
        )
        backups = row(self._last_backup, margins=(6, 0, 0, 2)), row(self.back_up, STRETCH)
        rows = *backups, row(self.add_machine, STRETCH), row(self.settings, self.help, STRETCH)
        links = column(*rows, gap=0, margins=(6, 0, 0, 0))
        self.setLayout(column(name, self._list, links, margins=(10, 16, 10, 12)))

    def list_agents(self, agents: Sequence[AgentState], current: AgentState | None) -> None:
        self._items = {}
        self._list.clear()
        for (title, _place), group in groupby(agents, _titles(agents).__getitem__):
            heading = QListWidgetItem(title, self._list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setToolTip(plain_tip(title))
            for agent in group:
                self._items[agent] = QListWidgetItem(agent.name, self._list)
                self.show_light(agent)
        if agents:
            self.choose(current if current and current in self._items else agents[0])

    def show_light(self, agent: AgentState) -> None:
        if item := self._items.get(agent):
            verdict = agent.standing
            word = _("Checking…") if agent.step else verdict.word
            item.setData(_SHAPE, verdict.shape.value)
            item.setData(_WORD, word)
            item.setData(_COUNT, count := agent.new_changes)
            news = [ngettext("{n} new change", "{n:,} new changes", count)] if count else []
            item.setData(Qt.ItemDataRole.AccessibleTextRole, ", ".join((agent.name, word, *news)))
            item.setToolTip(plain_tip(agent.name, verdict.sentence, *news))

    def show_backup(self, words: str) -> None:
        self._last_backup.setText(words)

    def choose(self, agent: AgentState) -> None:
        self._list.setCurrentItem(self._items[agent])

    def _announce(self, current: QListWidgetItem | None) -> None:
        for agent, item in self._items.items():
            if item is current:
                self.chosen.emit(agent)
