"""The part of the Search light that says whether older notes still come back."""

from datetime import date
from itertools import islice

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import search
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.errors import CheckUnavailable, attempt_or
from memlight.engine.openclaw.memory.generated import is_chat_log
from memlight.engine.recall.copies import each_daily_note, is_behind
from memlight.model.evidence import SearchEvidence, Unknown
from memlight.model.language import _
from memlight.model.recall import Recall, Tally
from memlight.model.vocabulary import Action, Reason

_FADED_FROM_DAYS, _FEWEST_FADED = 30, 5


def faded_notes(snapshot: AgentSnapshot) -> list[str]:
    """A few of the notes that are old enough to have faded, if there are enough to matter."""
    old = (name for name, day in each_daily_note(snapshot) if (date.today() - day).days > _FADED_FROM_DAYS)
    found = list(islice((name for name in old if not is_chat_log(snapshot.notes[name])), _FEWEST_FADED))
    return found if len(found) == _FEWEST_FADED else []


def _fading(snapshot: AgentSnapshot, tested: Recall | None) -> tuple[bool, list[str]]:
    """Whether to warn, and the sentences that say why. A test outranks the prediction."""
    choice, name = snapshot.preferences.old_notes, snapshot.agent.name
    measured = [tested.sentence(name)] if tested else []
    if first_day := snapshot.kept.copied.load().first_day:
        measured.append(
            _("There was no room for copies of the notes before {day}, which fade.", day=first_day)
        )
    if choice == "copied" and is_behind(snapshot):
        return True, [_("The undated copies are behind the notes, so a search may give an old wording.")]
    if choice == "fading" or not snapshot.agent.fades_dated_notes:
        return False, measured
    if tested and tested.has_faded is not None:
        return tested.has_faded, measured
    if choice is None and faded_notes(snapshot):
        return True, [
            _("What {agent} noted over a month ago is unlikely to come back in a search.", agent=name)
        ]
    return False, measured


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[SearchEvidence | Unknown, Detail]:
    evidence, detail = search.gather(snapshot, seen)
    is_waiting = isinstance(evidence, Unknown) and evidence.reason is Reason.OUT_OF_DATE
    if not snapshot.indexes_notes or (isinstance(evidence, Unknown) and not is_waiting):
        return evidence, detail
    tested = seen.recall if isinstance(seen.recall, Recall) else None
    is_faded, sentences = attempt_or((False, list[str]()), _fading, snapshot, tested)
    if isinstance(evidence, Unknown):
        if not is_faded:
            return evidence, detail
        evidence, detail = SearchEvidence(at=snapshot.at), Detail()
    if isinstance(seen.recall, CheckUnavailable):
        sentences.append(_("The older notes could not be tested. {why}", why=seen.recall.explanation))
    older = tested.older if tested else Tally()
    evidence = structs.replace(
        evidence, notes_faded=is_faded, older_tried=older.tried, older_returned=older.returned
    )
    actions = (*detail.actions, Action.KEEP_NOTES_FINDABLE, Action.LET_NOTES_FADE)
    # A fault of the search itself is told first.
    is_first = not (
        evidence.missed or evidence.misplaced or evidence.unavailable or evidence.keyword_fallback
    )
    told = (*sentences, *detail.sentences) if is_first else (*detail.sentences, *sentences)
    return evidence, structs.replace(detail, sentences=told, actions=actions, recall=tested)
