"""Taking what is to be forgotten out of any text, and knowing it again without keeping it."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import accumulate

from msgspec import Struct

from memlight.engine.text.edits import edited_lines, lines_to_remove
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.keys import find_keys, replaced
from memlight.engine.text.lines import written_lines
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.engine.text.similarity import same_subject
from memlight.engine.text.words import find_phrase, fold, may_hold, replace_phrase, spelling, units
from memlight.model.plan import Fingerprints, Forgotten

REMOVED = "[removed]"


class Scrubbed(Struct, frozen=True):
    content: bytes
    places: list[int | None]  # for each line of the old text, its index in the new one


def _raw(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _wordings(forgotten: Forgotten) -> list[str]:
    return [*forgotten.phrases, *(passage.text for passage in forgotten.passages)]


def _may_be_in(forgotten: Forgotten, utf8: bytes) -> bool:
    if any(_raw(key) in utf8 for key in forgotten.keys):
        return True
    folded = fold(utf8) if _wordings(forgotten) else b""
    return any(may_hold(folded, wording) for wording in _wordings(forgotten))


def is_in(forgotten: Forgotten, content: bytes) -> bool:
    """Whether the words stand anywhere in a file of any kind, whatever they stand under."""
    if not _may_be_in(forgotten, utf8 := as_utf8(content)):
        return False
    # In JSON, a line end would pass for the first letter of the next word.
    text = utf8.decode().replace("\\n", " ")
    return without_keys(forgotten, text) != text or any(
        find_phrase(text, each) for each in (*forgotten.keys, *_wordings(forgotten))
    )


def without_keys(forgotten: Forgotten, text: str) -> str:
    for key in sorted(forgotten.keys, key=len, reverse=True):
        text = replaced(text, key, REMOVED)
    return text


def with_phrase_replaced(outline: Outline, block: Block, phrase: str, instead: str) -> str:
    """The block's lines, changed in nothing but those words."""
    written = outline.written(block)
    if block.kind in (BlockKind.ROW, BlockKind.TABLE):
        instead = instead.replace("|", "\\|")
    # In a line of another encoding, only the decoded text has the words.
    return replace_phrase(
        written if find_phrase(written, phrase) else block.lead + block.text, phrase, instead
    )


def scrub(forgotten: Forgotten, content: bytes) -> Scrubbed | None:
    """A copy of a memory file without what is forgotten. None where it has none of that."""
    if not _may_be_in(forgotten, as_utf8(content)):
        return None
    outline, removed, rewritten = Outline.of_bytes(content), [], {}
    trails: dict[bytes, list[tuple[str, ...]]] = {}
    for passage in forgotten.passages:
        trails.setdefault(spelling(passage.text), []).append(passage.trail)
    for block in outline.blocks:
        phrase = next((each for each in forgotten.phrases if find_phrase(block.text, each)), None)
        is_copy = any(same_subject(trail, block.trail) for trail in trails.get(spelling(block.text), ()))
        if block.text in forgotten.spared:
            continue
        if block.is_passage and (phrase or is_copy):
            removed.append(block)
        elif phrase:
            rewritten[block] = with_phrase_replaced(outline, block, phrase, REMOVED)
    lines = edited_lines(outline, lines_to_remove(outline, removed), rewritten)
    if (text := without_keys(forgotten, outline.bom + "".join(lines))) == outline.text:
        return None
    starts = accumulate((len(written_lines(line)) for line in lines), initial=0)
    places = [start if line else None for line, start in zip(lines, starts, strict=False)]
    return Scrubbed(_raw(text), places)


def scrubbed(forgotten: Forgotten, content: bytes) -> bytes:
    return found.content if (found := scrub(forgotten, content)) else content


def _fingerprint(salt: str, text: str) -> str:
    return hashlib.sha256(_raw(salt + text)).hexdigest()[:32]


def fingerprints(salt: str, forgotten: Forgotten) -> list[str]:
    wordings = (" ".join(units(each)) for each in _wordings(forgotten))
    return [_fingerprint(salt, each) for each in sorted({*forgotten.keys, *wordings})]


def _stretches(words: list[str], lengths: Iterable[int]) -> Iterator[str]:
    for length in {len(words), *lengths}:
        yield from (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))


def was_forgotten(known: Fingerprints, outline: Outline, block: Block) -> bool:
    """Whether the block, or anything that it stands under, has words with one of the known fingerprints."""
    if not known.of_forgotten:
        return False
    candidates = [
        *(key.text for key in find_keys(block.text)),
        *(outline.lines[index].strip() for index in block.lines),  # as an earlier format stored them
        *(
            each
            for text in (block.text, *block.trail)
            for each in _stretches(units(text), known.phrase_lengths)
        ),
    ]
    return not set(known.of_forgotten).isdisjoint(_fingerprint(known.salt, each) for each in candidates)
