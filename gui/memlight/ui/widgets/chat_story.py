"""What became of something that was said in a chat."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLayout

from memlight.api.chats import ChatMatches, ChatQuote
from memlight.api.next_steps import Repair
from memlight.model.language import _
from memlight.ui.widgets.basic import STRETCH, Button, Part, card, column, label, row
from memlight.ui.wording.findings import title_of

MARGINS = (16, 12, 16, 12)
_QUOTED_LINES = 6


def quotation(text: str, name: str = "") -> QLayout:
    """A quotation that is set apart, so that nobody's words pass for Memlight's."""
    lines = [line for line in text.split("\n") if line.strip()]
    shown = "\n".join(lines[:_QUOTED_LINES]) + ("…" if len(lines) > _QUOTED_LINES else "")
    return row(label(f"“{shown}”", strong=True, lines=True, name=name), margins=(16, 2, 0, 2))


def passage(told: ChatQuote, *below: Part) -> QLayout:
    lead, sequel = label(told.lead, muted=True, name="lead"), label(told.sequel, name="sequel")
    return column(lead, quotation(told.quote, "quote"), sequel, *below, gap=4, margins=MARGINS)


def story(heard: ChatMatches, *below_first: Part) -> list[Part]:
    passages = [passage(told, *below_first * (not at)) for at, told in enumerate(heard.story)]
    return [card(passages)] if passages else []


def afterword(heard: ChatMatches, repair: Callable[[Repair], object]) -> list[Part]:
    parts: list[Part] = []
    if heard.close:
        title = label(_("Messages that come close"), strong=True)
        parts.append(column(title, card(map(passage, heard.close))))
    if heard.settings:
        rows: list[QLayout] = []
        for setting in heard.settings:
            line: list[Part] = [label(setting.sentence, name="setting")]
            if setting.action:
                move = Repair(setting.action)
                button = Button(title_of(move), partial(repair, move), name=f"prevent-{setting.action}")
                line.append(column(button, STRETCH))
            rows.append(row(*line, gap=16, margins=MARGINS, grow=0))
        parts.append(column(label(_("So that it does not happen again"), strong=True), card(rows)))
    if heard.notice:
        parts.append(label(heard.notice, scale=0.92, muted=True, name="chatsNotice"))
    return parts
