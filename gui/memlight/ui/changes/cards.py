"""One change, or one thing that was never saved, with what the owner can do about it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from memlight.api.changes import CHANGE_KINDS, Change, ChangeKind
from memlight.api.chats import UnsavedItem
from memlight.api.next_steps import Repair
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action
from memlight.ui.widgets.basic import STRETCH, Button, Part, column, label, panel, row, struck
from memlight.ui.widgets.chat_story import MARGINS
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.findings import moment, title_of
from memlight.ui.wording.looks import Shape

_SMALL = 0.92


def _small(text: str, name: str = "") -> QLabel:
    return label(text, scale=_SMALL, muted=True, name=name)


def _warning(text: str) -> Part:
    return row(
        column(1, ShapeView(15, Shape.WARN), STRETCH, gap=0), label(text, name="warning"), gap=6, grow=1
    )


def _card(kind: str, place: str, words: list[Part], buttons: list[Button], *links: Button) -> QWidget:
    top = row(label(kind, scale=_SMALL, strong=True, wrap=False, name="kind"), _small(place, "place"), grow=1)
    beside = column(row(STRETCH, *buttons), STRETCH, row(STRETCH, *links), gap=0)
    return panel(row(column(top, *words, gap=4), beside, gap=16, grow=0, margins=MARGINS), "card")


def change_card(
    change: Change,
    repair: Callable[[Repair], object],
    keep: Callable[[], object],
    show_chat: Callable[[], object],
) -> QWidget:
    words: list[Part] = [label(change.sentence, scale=1.05, name="sentence")]
    if change.earlier_sentence:
        words.insert(0, struck(change.earlier_sentence, "earlier"))
    if change.warning and change.is_new:
        words.append(_warning(change.warning))
    words.append(_small(f"{change.byline}  ·  {moment(change.at)}", "byline"))
    chat = [Button(_("Show the chat"), show_chat, kind="link", name="showChat")] if change.chat else []
    buttons = [Button(_("Keep"), keep, name="keep")] if change.is_new else []
    if change.take_back:
        title = _("Bring it back…") if change.kind is ChangeKind.REMOVED else _("Take it back…")
        buttons.insert(0, Button(title, partial(repair, change.take_back), name="takeBack"))
    return _card(CHANGE_KINDS[change.kind], change.place, words, buttons, *chat)


def unsaved_card(
    item: UnsavedItem, repair: Callable[[Repair], object], dismiss: Callable[[], object]
) -> QWidget:
    saving = Repair(Action.REMEMBER, choices=Choices(text=item.own_words, settles=item.id))
    words: list[Part] = [label(f"“{item.told.quote}”", scale=1.05, name="quote"), _warning(item.told.sequel)]
    buttons = [
        Button(title_of(saving), partial(repair, saving), name="saveUnsaved"),
        Button(_("Dismiss"), dismiss, name="dismissUnsaved"),
    ]
    return _card(_("Not saved"), item.told.lead, words, buttons)
