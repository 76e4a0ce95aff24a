"""What was meant for memory and is in no file, and the switch for reading chats."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from memlight.api.chats import (
    DismissUnsaved,
    ListUnsaved,
    SwitchChatReading,
    UnsavedItem,
    UnsavedList,
    UnsavedOverview,
)
from memlight.api.next_steps import Repair
from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action
from memlight.ui.dialogs.switch_sheet import SwitchSheet
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, busy_bar, card, column, label, panel, row
from memlight.ui.widgets.chat_story import MARGINS, passage
from memlight.ui.wording.findings import title_of


class ChatsDialog(SwitchSheet):
    save_wanted = Signal(Repair)

    def __init__(self, parent: QWidget, agent_list: AgentListModel, agent: AgentState) -> None:
        intro = _("From the last 14 days of chats: things that were meant for memory, and are in no file.")
        super().__init__(parent, agent_list, agent, "chatsDialog", _("Said, never saved"), intro, width=720)
        self._switch = QCheckBox(_("Let Memlight read this agent’s chats"))
        self._switch.setObjectName("readChats")
        self._switch.setEnabled(False)
        self._switch.clicked.connect(lambda on: self._use(SwitchChatReading(agent.target, on=on)))
        self._lists = Slot()
        self._lists.put(busy_bar())
        self.set_page(self._lists)
        self.set_buttons(self.cancel_button(_("Done")), left=self._switch)
        self._use(ListUnsaved(agent.target))
        self.fit()

    def _use(self, request: Request[UnsavedOverview]) -> None:
        self.send(request, self._show, _("The chats cannot be read"))

    def _save(self, item: UnsavedItem) -> None:
        self.accept()
        self.save_wanted.emit(Repair(Action.REMEMBER, choices=Choices(text=item.own_words, settles=item.id)))

    def _item(self, item: UnsavedItem) -> QLayout:
        save = Button(title_of(Repair(Action.REMEMBER)), partial(self._save, item), name="saveUnsaved")
        dismiss = partial(self._use, DismissUnsaved(self._agent.target, item.id))
        return passage(
            item.told, 4, row(save, Button(_("Dismiss"), dismiss, kind="link", name="dismiss"), STRETCH)
        )

    def _section(self, title: str, unsaved: UnsavedList) -> list[Part]:
        items = [self._item(item) for item in unsaved.items]
        return [column(label(title, strong=True), card(items))] if items else []

    def _show(self, overview: UnsavedOverview) -> None:
        self._switch.setChecked(overview.is_on)
        self._switch.setEnabled(True)
        parts = [
            *self._section(_("The agent tried to save these, and it went wrong"), overview.failed),
            *self._section(_("The agent wrote nothing down for these"), overview.never_saved),
        ]
        if not parts:
            nothing = _("Memlight found nothing that was left unsaved.")
            off = _("Memlight does not read this agent’s chats, so it cannot tell what was never saved.")
            parts.append(
                card([row(label(nothing if overview.is_on else off, name="nothing"), margins=MARGINS)])
            )
        if notice := overview.never_saved.notice or overview.failed.notice:
            parts.append(label(notice, scale=0.92, muted=True, name="chatsNotice"))
        if overview.is_on:
            privacy = _("Chats are read on the agent’s computer only. Memlight keeps no word of them.")
            parts.append(label(privacy, scale=0.92, muted=True))
        self._lists.put(panel(column(*parts, gap=16)))
        self.grow()
