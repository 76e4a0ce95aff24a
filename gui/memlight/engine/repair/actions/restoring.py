"""Puts lost text back, beside whatever was written since."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from memlight.api.lost import SOURCES
from memlight.engine.check.losses import Lookout
from memlight.engine.check.missing import Loss, Missing
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.repair.plan.files import NEW_FILE_MODE, settled, state_of
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.store.store import Settled
from memlight.engine.store.versions import text_id
from memlight.engine.text.lines import append_block, split_bom, written_lines
from memlight.engine.text.losing import size
from memlight.engine.text.restoring import LostPart, lines_of, lost_parts, put_back, statements
from memlight.engine.trace.remnants import matching, remnants
from memlight.files.looking import real
from memlight.model.language import _
from memlight.model.plan import Option
from memlight.model.steps import ChangeFile, Regular
from memlight.model.work import Refused

_SETTLED_KEPT = 100
_MOST_MATCHES = 20


class _Offer(Struct, frozen=True):
    option: Option
    section: LostPart | None  # None: all that the file is missing


def _offers(missing: Missing) -> Iterator[_Offer]:
    earlier = missing.earlier
    name = text_id(earlier.path.encode(errors="replace") + earlier.content)[:8]

    def detail(count: int) -> str:
        return _("{count:,} characters, from {source}").format(count=count, source=SOURCES[earlier.source])

    if earlier.path not in GUARDED:
        yield _Offer(Option(name, earlier.path, detail(size(missing.lines))), None)
        return
    for part in lost_parts(earlier.text, missing.lines):
        title = part.title if earlier.path == MEMORY else f"{earlier.path}: {part.title}"
        yield _Offer(Option(f"{name}-{part.key}", title, detail(len(part.body))), part)


def _whole(missing: Missing, now: str) -> str | None:
    """The earlier file byte for byte, then what was written since. None where some of it is still there."""
    earlier = missing.earlier.text
    if missing.lines != statements(earlier):
        return None
    known = lines_of(earlier) - {""}
    since = "".join(line for line in written_lines(split_bom(now)[1]) if line.strip() not in known)
    return append_block(earlier, since.lstrip("\r\n")) if since.strip() else earlier


def bring_back(planner: Planner, missing: Missing, sections: Sequence[LostPart] | None = None) -> None:
    """With no `sections`, all that is missing."""
    earlier, now = missing.earlier, planner.text(missing.earlier.path)
    if not real((planner.workspace / earlier.path).parent).is_relative_to(real(planner.workspace)):
        raise Refused(
            _("{path} now lies behind a link, and Memlight does not write through links.").format(
                path=earlier.path
            )
        )
    text = (None if sections else _whole(missing, now)) or put_back(
        now, sections or lost_parts(earlier.text, missing.lines)
    )
    planner.write_text(_("Put the lost text back into {name}.").format(name=earlier.path), earlier.path, text)
    if earlier.trusted:
        planner.own_lines |= lines_of(earlier.text)
    elif earlier.path in GUARDED:
        planner.needs_review.add(earlier.path)


def settle(planner: Planner, losses: Sequence[Loss]) -> None:
    """Through the journal, so that an undo tells of the loss again."""
    if losses:
        document = planner.survey.kept.losses
        ids = (*(loss.id for loss in losses), *document.load().versions)
        after = Regular(document.encode(Settled(ids[:_SETTLED_KEPT])), NEW_FILE_MODE)
        label, path = _("Note that this loss is dealt with."), settled(document.path)
        planner.steps.append(ChangeFile(label, path, state_of(path), after, show_diff=False))


def _asked_for(planner: Planner, words: str) -> list[Missing]:
    lines: dict[Missing, set[str]] = {}
    for part, found in matching(remnants(planner.survey, losses_only=False), words, _MOST_MATCHES):
        lines.setdefault(part, set()).update(found)
    return [structs.replace(part, lines=frozenset(found)) for part, found in lines.items()]


def restore_lost(planner: Planner) -> str:
    """The text with the words in `Choices.text`; else the losses that File tells of; else any large loss."""
    losses = () if planner.choices.text else Lookout(planner.survey).losses
    if losses:
        found, known = [], set[str]()
        for part in (part for loss in losses for part in loss.parts):
            found += [structs.replace(part, lines=part.lines - known)] * bool(part.lines - known)
            known = known | part.lines if part.earlier.path in GUARDED else known
    elif planner.choices.text:
        found = _asked_for(planner, planner.choices.text)
    else:
        found = remnants(planner.survey, losses_only=True)
    if not found:
        raise Refused(
            _(
                "Memlight compared the memory with every copy that it could find, and no large part is gone. "
                "To look for one fact, type it at the top of the window."
            )
        )
    offers = [(missing, list(_offers(missing))) for missing in found]
    options = [offer.option for _missing, each in offers for offer in each]
    chosen = planner.pick_many(_("What should come back?"), options)
    for missing, each in offers:
        ticked = [offer.section for offer in each if offer.option.key in chosen]
        if ticked:
            bring_back(planner, missing, None if len(ticked) == len(each) else list(filter(None, ticked)))
    settle(planner, losses)
    return _("The ticked text comes back word for word. What was written since stays.")


def dismiss_loss(planner: Planner) -> str:
    settle(planner, Lookout(planner.survey).losses)
    return _(
        "No file changes. Memlight keeps its copy for a while, and a search can still find the text there."
    )
