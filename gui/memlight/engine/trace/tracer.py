"""Answers “why doesn't my agent remember this?” for one passage."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, structs

from memlight.api.memory import SOURCES, LostText, Match
from memlight.api.traces import MOST_MATCHES
from memlight.engine.agent.connection import runtime_for
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.tracked_records import track_passage
from memlight.engine.check.layers.search import is_safe_to_search, known_obstacle, needs_trigrams
from memlight.engine.check.report import Report
from memlight.engine.check.runner import check
from memlight.engine.openclaw.errors import attempt, attempt_or
from memlight.engine.openclaw.memory.generated import is_report
from memlight.engine.openclaw.memory.index_fit import mismatch
from memlight.engine.openclaw.memory.notes import is_dated
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from memlight.engine.recall.copies import with_originals
from memlight.engine.services import Services
from memlight.engine.text.keys import masked
from memlight.engine.text.word_search import spelled_alike
from memlight.engine.text.words import words_of
from memlight.engine.trace.file_search import LONGEST_PASSAGE
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.passage import (
    Passage,
    deciding,
    found_for,
    is_searchable,
    narrowed,
    passage_at,
    rejudged,
)
from memlight.engine.trace.secrets import as_written
from memlight.model.catalogue import headline
from memlight.model.evidence import Inapplicable, Unknown, WriteEvidence
from memlight.model.findings import Finding
from memlight.model.language import _, listed, ngettext
from memlight.model.records import Tracked
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, State
from memlight.model.work import Job, Refused

_LONGEST_QUERY = 1000
_BEFORE_MEANING, _MOST_BY_MEANING = 3, 4


class Trace(Struct, frozen=True, kw_only=True):
    verdict: State
    sentence: str
    findings: tuple[Finding, ...]  # Workspace to Search
    details: Mapping[Layer, str]
    rank: int | None = None  # among the search results, from 1
    actions: tuple[Action, ...] = ()
    extra: tuple[SearchSubject, ...] = ()  # for the evidence before a repair
    match: Match | None = None


def trace_each(
    services: Services,
    target: Target,
    words: str,
    matches: Sequence[Match],
    depth: Depth,
    job: Job,
    finder: Finder | None = None,
) -> tuple[Trace, ...]:
    """Traces each match with one search. OpenClaw is not asked where no search could find any."""
    query = "" if depth is Depth.FILES else _query(words, matches[0])
    passages = [passage_at(match, query, match.text) for match in matches]
    snapshot = finder.snapshot() if finder else AgentSnapshot(services, target)
    asked = [each for each in passages if query and attempt(is_searchable, snapshot, each) is True][:1]
    report = check(services, target, Depth.RUNTIME if asked else Depth.FILES, job, asked, taken=snapshot)
    found = found_for(report.observations, passages[0]) if asked else None
    missed = found and any(_rank(found, each) is None for each in passages if not each.folder)
    wider = attempt(_search_widely, report, query, job) if missed else None
    return tuple(
        _traced(report, passage, match, wider if isinstance(wider, SearchResults) else None)
        for passage, match in zip(passages, matches, strict=True)
    )


def _query(words: str, match: Match) -> str:
    typed = (words.strip() or masked(match.text)).replace("\0", " ").encode("utf-8", "replace").decode()
    return " ".join(typed.split())[:_LONGEST_QUERY]


def _search_widely(report: Report, query: str, job: Job) -> SearchResults:
    assert report.snapshot
    job.step(_("Looking further down the results"))
    with runtime_for(report.snapshot, job) as runtime:
        return with_originals(report.snapshot, runtime.search_widely(query, job))


def can_search_by_meaning(snapshot: AgentSnapshot) -> bool:
    def is_ready() -> bool:
        agent, index = snapshot.agent, snapshot.index
        has_vectors = bool(agent.installation.program and index.hashes) and not index.keyword_only
        return has_vectors and is_safe_to_search(snapshot) and not mismatch(agent, index)

    return attempt_or(False, lambda: not known_obstacle(snapshot) and is_ready())


def with_search_results(
    snapshot: AgentSnapshot, words: str, close: Sequence[Match], job: Job
) -> tuple[Match, ...]:
    """Adds what OpenClaw's search by meaning finds, after the closest few."""
    if not can_search_by_meaning(snapshot):
        return tuple(close)
    job.step(_("Searching by meaning"))
    with runtime_for(snapshot, job) as runtime:
        hits = with_originals(snapshot, runtime.search_widely(_query(words, Match("", 0, 0, "")), job)).hits
    own = [hit for hit in hits if hit.in_notes and not is_report(hit.path)][:_MOST_BY_MEANING]
    found = (Match(hit.path, hit.start_line, hit.end_line, hit.snippet.strip()) for hit in own)
    return tuple(dict.fromkeys((*close[:_BEFORE_MEANING], *found, *close[_BEFORE_MEANING:])))[:MOST_MATCHES]


def _rank(found: SearchResults | None, passage: Passage) -> int | None:
    hits = found.hits if found and not passage.folder else ()
    return next((rank for rank, hit in enumerate(hits, 1) if passage.is_at(hit)), None)


def _name(hit: Hit) -> str:
    return _("an old chat") if hit.in_chat else hit.path


def _why_missed(snapshot: AgentSnapshot, passage: Passage, wider: SearchResults | None) -> str:
    rank = _rank(wider, passage)
    sentences = [_("A search for your words does not return it.")]
    if wider and rank and rank > 1:
        message = _("A wider search has it at rank {rank}, behind {other}.")
        sentences.append(message.format(rank=rank, other=_name(wider.hits[0])))
    elif rank:
        sentences.append(_("A wider search has it at rank 1, with too low a score."))
    elif wider and wider.hits:
        message = _("A wider search does not have it either, and leads with {other}.")
        sentences.append(message.format(other=_name(wider.hits[0])))
    if not spelled_alike(passage.query, passage.text):
        sentences.append(_("The passage has other words or another spelling, so try its own words too."))
    if needs_trigrams(snapshot, passage.query):
        sentences.append(
            _("Search matches whole words, and misses one that is joined to a particle or to others.")
        )
    if is_dated(passage.path) and rank and snapshot.agent.fades_dated_notes:
        sentences.append(_("It has faded: a dated note loses half its score every 30 days."))
    return " ".join(sentences)


def _traced(report: Report, passage: Passage, match: Match, wider: SearchResults | None) -> Trace:
    assert report.snapshot
    own = narrowed(report, passage)
    findings = own.diagnosis.findings[:-1]
    details = {each.layer: " ".join(own.details[each.layer].sentences) for each in findings}
    found = found_for(report.observations, passage) if passage.query else None
    rank = _rank(found, passage)
    if found and rank and rank > 1:
        message = _("A search for your words returns it at rank {rank}, behind {other}.")
        details[Layer.SEARCH] = message.format(rank=rank, other=_name(found.hits[0]))
    elif found and own.diagnosis[Layer.SEARCH].state is State.RETRIEVAL_MISS:
        details[Layer.SEARCH], rank = _why_missed(report.snapshot, passage, wider), _rank(wider, passage)

    first = deciding(findings)
    at_startup = own.diagnosis[Layer.BOOTSTRAP].light is Light.PASS
    told = [Layer.BOOTSTRAP] if at_startup else []
    if not at_startup and first and first.reason is Reason.NOT_CHECKED:
        told.append(Layer.INDEX)
    told.append(first.layer if first else Layer.SEARCH)
    return Trace(
        verdict=first.state if first else State.OK,
        sentence=" ".join(details[layer] for layer in dict.fromkeys(told)),
        findings=findings,
        details=details,
        rank=rank,
        actions=own.details[first.layer].actions if first else (),
        extra=(passage,),
        match=match,
    )


def nowhere(
    report: Report,
    finder: Finder,
    lost: Sequence[LostText],
    close: Sequence[Match] = (),
    stores: Sequence[str] = (),
) -> Trace:
    """The trace of words that no passage fits. `stores` is what can be said of other plugins' stores."""
    result: State | Reason = State.WRITE_MISSING
    if lost:
        message = _("It was in {path}, and has been lost from it. It is still in {source}.")
        sentence = message.format(path=lost[0].path, source=SOURCES[lost[0].source])
    elif reason := report.diagnosis[Layer.WORKSPACE].reason:
        result, sentence = reason, headline(report.diagnosis[Layer.WORKSPACE])
    elif stores:
        result, sentence = Reason.OTHER_PLUGIN, " ".join(stores)
    elif finder.unreadable:
        result = Reason.FILE_UNREADABLE
        sentence = _(
            "It was not found, but may be in {names}, which cannot be read.", names=listed(finder.unreadable)
        )
    else:
        sentence = _("Some passages come close, but Memlight cannot tell that one is meant.")
        if not close:
            sentence = ngettext(
                "Memlight found nothing close in the {n:,} file that there is.",
                "Memlight found nothing close in {n:,} files.",
                finder.file_count,
            )
        sentence += " " + _("It may be there in other words. If it is not, save it now.")
        if finder.passed_over:
            message = _("These were too large, too many or out of reach, and were not searched: {names}.")
            sentence += " " + message.format(names=listed(finder.passed_over))
    findings = []
    details: dict[Layer, str] = {}
    for overall in report.diagnosis.findings[:-1]:
        if overall.layer is not Layer.WRITE:
            finding, told = rejudged(overall, Inapplicable), _("There is no passage to follow.")
        elif isinstance(result, Reason):
            finding, told = rejudged(overall, Unknown, reason=result), sentence
        else:
            finding, told = rejudged(overall, WriteEvidence, missing=1), sentence
        details[overall.layer] = told
        findings.append(structs.replace(finding, facts={}))
    verdict = result if isinstance(result, State) else State.UNKNOWN
    return Trace(verdict=verdict, sentence=sentence, findings=tuple(findings), details=details)


def keep_watching(services: Services, target: Target, match: Match, words: str) -> Tracked:
    """Tracks a match, so that deeper checks search for these words. Doing so again replaces them."""
    snapshot = AgentSnapshot(services, target)
    if match.folder or match.path not in snapshot.notes:
        raise Refused(_("Only a passage in this agent’s own memory files can be an answer. Repair it first."))
    lines = snapshot.notes[match.path].split("\n")[match.start_line - 1 : match.end_line]
    if sum(map(len, lines)) > LONGEST_PASSAGE:
        raise Refused(_("That passage is too long for an answer. Put the fact on a line of its own."))
    if words_of("\n".join(lines)) != words_of(as_written(snapshot, match).text):
        raise Refused(_("{path} has changed since. Look for the passage again.", path=match.path))
    new = track_passage(services, target, match.path, match.start_line, match.end_line, words.strip() or None)

    def without_twin(records: tuple[Tracked, ...]) -> tuple[Tracked, ...]:
        return tuple(
            old for old in records if old.id == new.id or (old.path, old.text) != (new.path, new.text)
        )

    snapshot.kept.preferences.update(lambda old: structs.replace(old, records=without_twin(old.records)))
    return new
