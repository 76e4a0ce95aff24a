"""What OpenClaw was seen to do. None stands for "not asked"."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct, structs

from memlight.api.report import Exchange
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot, digest_of
from memlight.engine.agent.startup_lines import PassageSpan, is_always_given
from memlight.engine.check.subjects import tracked_subjects
from memlight.engine.openclaw.agent import relevant_settings
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.openclaw.runtime.answers import PromptReport, SearchResults
from memlight.engine.text.words import keywords
from memlight.model.evidence import Unknown
from memlight.model.recall import Recall
from memlight.model.records import Decision, Tracked
from memlight.model.vocabulary import Confidence, Depth, Reason, Route


class DecisionResult(Struct, frozen=True):
    """How the fresh sessions answered about one decision."""

    right: int = 0
    wrong: tuple[str, ...] = ()  # the cases
    stopped: CheckUnavailable | None = None
    calls: int = 0
    tokens: int = 0
    exchanges: tuple[Exchange, ...] = ()


# Even where nothing that it depends on is seen to change.
LASTS = timedelta(days=30)


def search_digest(snapshot: AgentSnapshot, subjects: Iterable[SearchSubject]) -> bytes:
    """A digest of what a search for these depends on: settings, their files, notes with their ids."""
    own = [subject for subject in subjects if subject.path != CANARY]
    paths = {subject.path for subject in own}
    ids = [subject.query.lower() for subject in own if subject.exact]

    def entries() -> str:
        text, places = snapshot.notes[MEMORY], snapshot.locations
        if any(each.id not in places for each in own if each.path == MEMORY):
            return text
        tracked = [
            places[each.id].text for each in own if each.id in places and places[each.id].path == MEMORY
        ]
        return ascii((tracked, [text.lower().count(each) for each in ids]))

    def related() -> list[tuple[str, str]]:
        notes = snapshot.notes
        return sorted(
            # OpenClaw indexes MEMORY.md entry by entry, so a save leaves the others as they were.
            (name, entries() if name == MEMORY else digest)
            for name, digest in notes.hashes.items()
            if name in paths or (ids and any(map(notes[name].lower().__contains__, ids)))
        )

    agent, records = snapshot.agent, snapshot.preferences.records
    return digest_of(
        relevant_settings.on_search(agent), agent.release, snapshot.workspace, records, attempt(related)
    )


def decision_digest(snapshot: AgentSnapshot) -> bytes:
    """A digest of what a test of the decisions depends on. A save about something else does not change it."""

    def bearing_on(record: Tracked, decision: Decision) -> object:
        place, words = snapshot.locations[record.id], keywords(decision.action)
        span = PassageSpan(place.path, place.first_line, place.last_line)
        lines = (line for file in snapshot.files.values() for line in file.text.split("\n"))
        related = [
            line for line in lines if record.id in line or 2 * len(words & keywords(line)) > len(words)
        ]
        return record, place.path, place.text, is_always_given(snapshot, span), related

    def decisions() -> list[object]:
        return [bearing_on(each, each.decision) for each in snapshot.preferences.records if each.decision]

    agent = snapshot.agent
    instructions = attempt(
        lambda: {name: x.text for name, x in snapshot.files.items() if name not in GUARDED}
    )
    searched = search_digest(snapshot, tracked_subjects(snapshot))
    return digest_of(relevant_settings.on_startup(agent), instructions, searched, attempt(decisions))


def recall_digest(snapshot: AgentSnapshot) -> bytes:
    """A digest of what a recall test depends on. A few notes or copies more do not change it."""
    agent, counts = snapshot.agent, attempt(lambda: (len(snapshot.notes), len(snapshot.notes.copies)))
    sizes = None if isinstance(counts, CheckUnavailable) else [count.bit_length() for count in counts]
    return digest_of(relevant_settings.on_search(agent), agent.release, snapshot.workspace, sizes)


def index_digest(snapshot: AgentSnapshot) -> bytes:
    """A digest of how the index was built, not of what it holds."""
    return digest_of(attempt(lambda: snapshot.index.identity))


class Observations(Struct, kw_only=True):
    depth: Depth
    at: datetime
    # Set where that part was seen at another time than the rest.
    searched_at: datetime | None = None
    probed_at: datetime | None = None
    startup_digest: bytes = b""
    search_digest: bytes = b""
    index_digest: bytes = b""
    decision_digest: bytes = b""
    route: Route | None = None
    workspace: Path | None = None
    failure: CheckUnavailable | None = None  # OpenClaw could not be asked at all
    other_runtime: str | None = None
    settings_lag: bool = False
    report: PromptReport | CheckUnavailable | None = None
    shared_report: PromptReport | CheckUnavailable | None = None
    group_tools: Mapping[str, tuple[str, ...]] = {}  # by the name of each group that OpenClaw told of
    index_problem: str | None = None
    canary_read_back: bool | None = None
    disk_full: bool = False
    subjects: tuple[SearchSubject, ...] = ()
    searches: Mapping[str, SearchResults] | CheckUnavailable | None = None
    probes: Mapping[str, DecisionResult] | CheckUnavailable | None = None
    recall: Recall | CheckUnavailable | None = None
    recall_digest: bytes = b""

    def still_valid(self, snapshot: AgentSnapshot) -> "Observations":
        """Drops each observation that depends on something which has changed since."""
        if self.depth is Depth.FILES:
            return self
        valid = structs.replace(self)
        outdated = CheckUnavailable(Reason.OUT_OF_DATE)
        startup_holds = snapshot.startup_digest == self.startup_digest and snapshot.at - self.at < LASTS
        search_holds = (
            search_digest(snapshot, self.subjects) == self.search_digest
            and index_digest(snapshot) == self.index_digest
            and snapshot.at - (self.searched_at or self.at) < LASTS
        )
        if not startup_holds:
            valid.workspace = valid.report = valid.shared_report = valid.failure = valid.other_runtime = None
            valid.group_tools = {}
        if not search_holds:
            valid.index_problem = valid.canary_read_back = None
            valid.disk_full = False
            valid.searches = self.searches and outdated
        if self.recall and (recall_digest(snapshot) != self.recall_digest or snapshot.at - self.at >= LASTS):
            valid.recall = None
        is_fresh = snapshot.at - (self.probed_at or self.at) < LASTS
        if self.probes and not (is_fresh and decision_digest(snapshot) == self.decision_digest):
            valid.probes = outdated
        return valid

    def unknown(self, error: CheckUnavailable) -> Unknown:
        return Unknown(at=self.at, confidence=Confidence.RUNTIME, reason=error.reason)
