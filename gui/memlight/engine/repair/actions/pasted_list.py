"""Splits a pasted list into its facts, and shows which of them the memory has already, or contradicts."""

import re
from itertools import islice

from memlight.engine.ledger.reachable import keys_around, possible_copies, reachable_files
from memlight.engine.ledger.removals import own_passages
from memlight.engine.openclaw.memory.notes import is_dated
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.keys import find_keys
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.engine.text.page import plain, shown_passage
from memlight.engine.text.similarity import MissingPassages, rival_of, same_subject
from memlight.engine.text.words import spelling, terms
from memlight.model.language import _
from memlight.model.plan import Option

# Fewer lines, such as an address, are one fact.
FEWEST_FACTS, MOST_FACTS = 5, 300
_MOST_OLDER = 1000
_KEY = "fact="
_BARE_LABEL = r"(?m)^([^\W\d_](?:[^\n.:!?。：]{0,29}\w)?)(?=\n+[ \t]*[-*•] )"
_PROSE_FENCE = r"\s*[`~]+\s*(?:text|plaintext|markdown|md)?\s*"


def outline_of(pasted: str) -> Outline:
    """A short line straight above a list names its subject, with or without a colon."""
    return Outline(re.sub(_BARE_LABEL, r"\1:", pasted))


def facts_in(outline: Outline) -> list[Block]:
    """The outermost passages that say something by themselves. What is nested in one belongs to it.

    A table or a program means nothing in pieces, so a text with one has none.
    """
    fences = (outline.written(each) for each in outline.blocks if each.kind is BlockKind.FENCE)
    if any(each.kind is BlockKind.TABLE for each in outline.blocks) or not all(
        re.fullmatch(_PROSE_FENCE, each) for each in fences
    ):
        return []
    own = {*own_passages(outline), *(each for each in outline.blocks if each.level and not each.children)}
    facts = [x for x in outline.blocks if x in own and x.text.rstrip("*_")[-1:] not in ":："]
    known = set(facts)
    return [each for each in facts if known.isdisjoint(each.ancestors())]


def _says_no_more(fact: Block, older: Block) -> bool:
    """Whether the older passage has all its words, in order. Anything else may be a correction."""
    words = iter(terms(plain(" ".join((*older.trail[-1:], older.text)))))
    return all(word in words for word in terms(fact.text))


def _lasting_passages(planner: Planner) -> list[Block]:
    snapshot = planner.snapshot
    files = (raw for path, raw in reachable_files(snapshot) if path in snapshot.notes and not is_dated(path))
    return list(islice((each for raw in files for each in own_passages(Outline.of_bytes(raw))), _MOST_OLDER))


def _repeats(planner: Planner, facts: list[Block], older: list[Block]) -> dict[Block, Block | None]:
    """Each fact that is known, with the passage that has it. None where the list itself had it before."""
    found, missing = dict[Block, Block | None](), MissingPassages()
    missing.add(facts, among=facts)
    for block in (*older, *possible_copies(planner.snapshot, facts)):
        same = (each for each in missing.take(block) if _says_no_more(each, block))
        found |= dict.fromkeys(same, block)
    seen: dict[bytes, list[Block]] = {}
    for fact in facts:
        twins = seen.setdefault(spelling(fact.text), [])
        if any(same_subject(each.trail, fact.trail) for each in twins):
            found.setdefault(fact, None)
        twins.append(fact)
    return found


def ticked_facts(planner: Planner, facts: list[Block]) -> list[Block]:
    """Repeats start unticked. A fact that may contradict an older one is ticked, and names it."""
    older = _lasting_passages(planner)
    repeats = _repeats(planner, facts, older)
    by_key = {f"{_KEY}{number}-{fact.key[:6]}": fact for number, fact in enumerate(facts, 1)}
    beside = {
        fact: repeats[fact] if fact in repeats else rival_of(fact, older, is_news=True) for fact in facts
    }
    keys = [
        *keys_around(planner.snapshot, filter(None, beside.values())),
        *find_keys(planner.choices.text or ""),
    ]

    def detail(fact: Block) -> str:
        if not (other := beside[fact]):
            return _("It is in this list twice.") if fact in repeats else ""
        message = _("Already there: “{text}”") if fact in repeats else _("The memory also says: “{text}”")
        return message.format(text=shown_passage(other, keys))

    if planner.choices.many and not planner.choices.many <= by_key.keys():
        planner.choose(many=None)  # those ticks were for another text
    options = [Option(key, shown_passage(fact, keys), detail(fact)) for key, fact in by_key.items()]
    prompt = _("These are {count} facts. Untick any that should not be saved.", count=len(facts))
    unticked = {key for key, fact in by_key.items() if fact in repeats}
    chosen = planner.pick_many(prompt, sorted(options, key=lambda each: not each.detail), unticked=unticked)
    return [fact for key, fact in by_key.items() if key in chosen]
