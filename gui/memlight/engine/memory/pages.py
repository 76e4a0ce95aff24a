"""A memory file as a page to read, as it is or as it was."""

from datetime import date

from msgspec import structs

from memlight.api.memory import FileText, PageLine, Reach, Style
from memlight.api.next_steps import Repair
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.changes.earlier_days import days_of, text_on
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.memory.generated import is_label, without_score
from memlight.engine.records.markdown import render
from memlight.engine.records.parser import find_decisions
from memlight.engine.text.keys import masked
from memlight.engine.text.outline import Outline
from memlight.engine.text.page import page_of
from memlight.model.language import _
from memlight.model.plan import Choices, Reversal
from memlight.model.records import Decision, RecordState
from memlight.model.vocabulary import Action

# A longer file is shown as it is written, which takes no time to prepare.
_LONGEST_RENDERED = 200_000


def _sentence(decision: Decision) -> str:
    parts = [f"{decision.rule.rstrip('.')}."]
    if decision.condition:
        parts.append(_("That ends once: {condition}.", condition=decision.condition.rstrip(".")))
    if decision.expires:
        parts.append(_("Its last day is {day.day} {day:%B %Y}.", day=decision.expires))
    parts.append(_("Decided by {owner}.", owner=decision.owner))
    return " ".join(
        parts if decision.state is RecordState.ACTIVE else [*parts, _("It is no longer in force.")]
    )


def _page(text: str) -> dict[int, PageLine | None]:
    """Leaves out OpenClaw's labels and scores. A decision with only its usual fields is a sentence."""
    if len(text) > _LONGEST_RENDERED:
        return {}
    page = page_of(Outline(text))
    for number, line in page.items():
        if line:
            is_hidden = is_label(line.text) and len(line.text.split()) == 3
            page[number] = None if is_hidden else structs.replace(line, text=without_score(line.text))
    for record in find_decisions(text) if page else ():
        lines = record.text.strip().split("\n")
        if len(record.readings) == 1 and len(lines) == len(render(record.readings[0]).strip().split("\n")):
            lead = _("Decision:")
            page |= dict.fromkeys(range(record.first_line, record.first_line + len(lines)))
            page[record.first_line] = PageLine(
                f"•  {lead} {_sentence(record.readings[0])}", ((3, 3 + len(lead), Style.STRONG),)
            )
    return page


def present_page(snapshot: AgentSnapshot, path: str) -> FileText:
    file = ReachMap(snapshot).read(path, for_editing=False)
    days = Ledger(snapshot.kept).read_if_possible(lambda tables: days_of(tables, path), list[date]())
    return structs.replace(file, page=_page(file.text), earlier_days=tuple(days))


def earlier_page(snapshot: AgentSnapshot, path: str, day: date) -> FileText:
    """Raises `LedgerUnavailable`."""
    reaches, ledger = ReachMap(snapshot), Ledger(snapshot.kept)
    reaches.require(path)
    text, days = ledger.read(
        lambda tables: (text_on(tables, path, day), days_of(tables, path)), ("", list[date]())
    )
    outline = Outline.of_bytes(text.encode("utf-8", "surrogateescape"))
    present, shown = (
        {each.identity for each in Outline.of_bytes(reaches.raw(path)).passages},
        masked("".join(outline.meant)),
    )
    gone, stretches = {}, [(1, Reach.STILL_THERE)]
    for block in (each for each in outline.passages if each.identity not in present):
        first, last = outline.span(block)
        gone[first] = Repair(Action.TAKE_BACK, choices=Choices(reversal=Reversal(path, None, block.key)))
        stretches += ((first, Reach.GONE), (last + 1, Reach.STILL_THERE))
    why = _("As it was on {day.day} {day:%B %Y}, put together from Memlight’s copies.", day=day)
    passages = tuple((*outline.span(block), block.key) for block in outline.passages)
    return FileText(path, shown, tuple(stretches), why, False, passages, _page(shown), tuple(days), day, gone)
