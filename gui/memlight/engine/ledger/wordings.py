"""The earlier wordings of a passage, which only Memlight's own copies still have."""

from collections.abc import Collection, Iterator, Sequence

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.erasure import own_copies
from memlight.engine.ledger.reachable import possible_copies
from memlight.engine.store.journal import Journal
from memlight.engine.text.differences import changes
from memlight.engine.text.outline import Block, Identity, Outline
from memlight.engine.text.similarity import (
    MissingPassages,
    on_the_same_matter,
    same_subject,
    values_in,
)
from memlight.engine.text.words import find_inflected, find_phrase, spelling
from memlight.model.steps import ChangeFile, Regular
from memlight.model.vocabulary import Action


def _past_passages(snapshot: AgentSnapshot) -> tuple[list[Block], list[Block]]:
    """All passages in Memlight's copies, and those that no reachable file has word for word."""
    past: dict[Identity, Block] = {}
    for content in dict.fromkeys(own_copies(snapshot)):
        past |= {block.identity: block for block in Outline.of_bytes(content).passages}
    present = {b"", *(spelling(block.text) for block in possible_copies(snapshot, past.values()))}
    return list(past.values()), [block for block in past.values() if spelling(block.text) not in present]


def owner_rewrites(snapshot: AgentSnapshot) -> Iterator[tuple[bytes, bytes]]:
    """The spellings of a passage before and after the owner rewrote it, however much."""
    rewrites = (Action.CORRECT_PASSAGE, Action.EDIT_FILE, Action.FORGET_WORDS, Action.REMEMBER)
    for entry in Journal(snapshot.kept).entries():
        for step in entry.steps if entry.action in rewrites else ():
            if (
                isinstance(step, ChangeFile)
                and isinstance(step.before, Regular)
                and isinstance(step.after, Regular)
            ):
                old, new = (
                    [block.text for block in Outline.of_bytes(state.content).passages]
                    for state in (step.before, step.after)
                )
                for start, stop, first, end in changes(old, new):
                    if stop - start == end - first:
                        yield from zip(
                            map(spelling, old[start:stop]), map(spelling, new[first:end]), strict=True
                        )


def _with_predecessors(
    snapshot: AgentSnapshot,
    blocks: Sequence[Block],
    past: Sequence[Block],
    found: list[Block],
    missing: MissingPassages,
) -> list[Block]:
    """Adds to `found` what was corrected or reworded into these passages, however many steps back."""
    corrections, known = list(owner_rewrites(snapshot)) if past else [], dict.fromkeys(found)
    queue = [*blocks, *found]
    while queue:
        block = queue.pop()
        before = {old for old, new in corrections if new == spelling(block.text) != old}
        corrected = [each for each in past if spelling(each.text) in before] if before else []
        new = [
            each for each in (*missing.take(block, replaces=missing.left), *corrected) if each not in known
        ]
        known |= dict.fromkeys(new)
        queue += new
    own = {block.identity for block in blocks}
    return [block for block in known if block.identity not in own]


def earlier_wordings(
    snapshot: AgentSnapshot, blocks: Sequence[Block], keys: Collection[str] = ()
) -> list[Block]:
    """Passages that said the same, held the same number or code, or were corrected into one of these."""
    (past, gone), missing = _past_passages(snapshot), MissingPassages()
    missing.add(gone, among=gone)
    found = []
    for block in blocks:
        found += on_the_same_matter(block.text, [x for x in gone if same_subject(x.trail, block.trail)])
        values = (*values_in(block.text), *keys)
        found += (each for each in gone if any(find_phrase(each.text, value) for value in values))
    return _with_predecessors(snapshot, blocks, past, found, missing)


def kept_with_phrase(snapshot: AgentSnapshot, phrase: str, blocks: Sequence[Block]) -> list[Block]:
    """Passages that are gone from the files and have the words, or were corrected into one of `blocks`."""
    past, gone = _past_passages(snapshot)
    found = [each for each in gone if find_inflected(each.text, phrase)]
    return _with_predecessors(snapshot, blocks, past, found, MissingPassages())
