"""Search: whether a search returns what it should."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.agent.recipients import recipient
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.agent.tool_policy import SEARCH_TOOL
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.index_fit import from_other_release
from memlight.engine.openclaw.memory.notes import is_dated
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from memlight.engine.text.words import keywords
from memlight.model.evidence import SearchEvidence, Unknown
from memlight.model.findings import Anchor
from memlight.model.language import _
from memlight.model.vocabulary import Action, Confidence, Reason, State

_OUTAGES = {
    Reason.SEARCH_OFF: (Action.ENABLE_SEARCH,),
    Reason.TOOL_DENIED: (Action.ENABLE_SEARCH,),
    Reason.PROVIDER_DOWN: (Action.USE_KEYWORD_SEARCH,),
    Reason.PROVIDER_REFUSES: (Action.USE_KEYWORD_SEARCH,),
    Reason.SEARCH_SLOW: (Action.USE_KEYWORD_SEARCH,),
    Reason.RESTART_NEEDED: (Action.RESTART_GATEWAY,),
}


def known_obstacle(snapshot: AgentSnapshot) -> CheckUnavailable | None:
    agent = snapshot.agent
    if plugin := plugins.replacing_search(agent):
        return CheckUnavailable(Reason.OTHER_PLUGIN, plugin)
    if not agent.search_enabled:
        return CheckUnavailable(Reason.SEARCH_OFF)
    if agent.sandbox_lacks(SEARCH_TOOL):
        return CheckUnavailable(
            Reason.TOOL_DENIED, _("Its chats run in a sandbox, whose tools leave search out.")
        )
    if agent.may_use(SEARCH_TOOL):
        return None
    unnamed = _("A list of allowed tools must name memory_search itself. A group is not enough.")
    return CheckUnavailable(Reason.TOOL_DENIED, unnamed if agent.only_group_allows(SEARCH_TOOL) else "")


def is_safe_to_search(snapshot: AgentSnapshot) -> bool:
    """Whether a search would neither sync the index nor rebuild it, which costs the owner money."""
    index = snapshot.index
    is_usable = bool(index.identity or not index.hashes) and not from_other_release(snapshot.agent, index)
    return is_usable and snapshot.index_is_current


def _could_pass_for(subject: SearchSubject, hit: Hit) -> bool:
    text = hit.snippet.lower()
    words = keywords(subject.decision.forbidden) if subject.decision else set()
    shared = words & keywords(text)
    # Another decision is a matter of its own, however alike its words.
    similar = subject.path != CANARY and 2 * len(shared) > len(words) > 1 and "forbidden action" not in text
    return similar or subject.query.lower() in text


def impostors(subject: SearchSubject, found: SearchResults) -> list[Hit]:
    """Hits on the same matter that stand above the passage, or in its place.

    An id means nothing to an embedder, so unrelated text can outrank it by chance, and harmlessly.
    """
    rank = next((rank for rank, hit in enumerate(found.hits) if subject.is_at(hit)), None)
    ahead = found.hits[:rank] if subject.exact else ()
    return [hit for hit in ahead if _could_pass_for(subject, hit) or (rank and hit.in_chat)]


def retrieval(subject: SearchSubject, found: SearchResults) -> State:
    if impostors(subject, found):
        return State.WRONG_ANCHOR
    return State.OK if any(map(subject.is_at, found.hits)) else State.RETRIEVAL_MISS


def needs_trigrams(snapshot: AgentSnapshot, query: str) -> bool:
    """Whether the query is in Korean, Chinese or Japanese, which the usual tokenizer cannot split."""
    unspaced = any("\u3040" <= letter <= "\u9fff" or "\uac00" <= letter <= "\ud7af" for letter in query)
    agent = snapshot.agent
    return unspaced and not (agent.splits_words_into_parts or agent.release.traits.simple_search)


def _remedies(snapshot: AgentSnapshot, subject: SearchSubject, found: SearchResults) -> list[Action]:
    ahead = impostors(subject, found)
    tunable = not snapshot.indexes_notes or needs_trigrams(snapshot, subject.query)
    copies = [hit for hit in ahead if hit.in_notes and subject.query.lower() in hit.snippet.lower()]
    fitting = (
        (any(hit.path != subject.path for hit in copies), Action.MARK_SUPERSEDED),
        (tunable or any(hit.in_chat for hit in ahead), Action.TUNE_SEARCH),
        (subject.path != CANARY and (is_dated(subject.path) or not tunable), Action.KEEP_PASSAGE),
        (not ahead and not tunable, Action.REBUILD_INDEX),
    )
    return [action for fits, action in fitting if fits]


def _sentence(subject: SearchSubject, found: SearchResults) -> str:
    name = subject.title
    if ahead := impostors(subject, found):
        other = _("an old chat") if ahead[0].in_chat else ahead[0].path
        return _("{name} leads to {other} first, not to {path}.", name=name, other=other, path=subject.path)
    if any(map(subject.is_at, found.hits)):
        return _("{name} was found in {path}.", name=name, path=subject.path)
    if subject.answer:
        return _(
            "A search for {name} does not give the answer, which is in {path}.", name=name, path=subject.path
        )
    return _("{name} was not found, although it is in {path}.", name=name, path=subject.path)


def _who_is_down(snapshot: AgentSnapshot) -> str | None:
    service = recipient(snapshot)
    return service and _("No answer came from {service}.", service=service)


def _of_outage(
    snapshot: AgentSnapshot, cause: CheckUnavailable, observed: Mapping[str, Any]
) -> tuple[SearchEvidence | Unknown, Detail]:
    said = tuple(
        filter(None, [_who_is_down(snapshot) if cause.reason is Reason.PROVIDER_DOWN else "", str(cause)])
    )
    if cause.reason not in _OUTAGES:
        return Unknown(**observed, reason=cause.reason), Detail(said)
    return SearchEvidence(**observed, unavailable=cause.reason), Detail(said, actions=_OUTAGES[cause.reason])


def _of_results(
    snapshot: AgentSnapshot,
    tested: Sequence[tuple[SearchSubject, SearchResults]],
    observed: Mapping[str, Any],
) -> tuple[SearchEvidence, Detail]:
    states = [retrieval(*pair) for pair in tested]
    hits = [hit for subject, found in tested for hit in found.hits if subject.is_at(hit)]
    file_id = hits and snapshot.services.store.opaque_id(f"file:{snapshot.workspace / hits[0].path}")
    keyword_only = any(found.keyword_only for _subject, found in tested) or snapshot.index.keyword_only
    evidence = SearchEvidence(
        **observed,
        found=states.count(State.OK),
        missed=states.count(State.RETRIEVAL_MISS),
        misplaced=states.count(State.WRONG_ANCHOR),
        keyword_fallback=keyword_only and not snapshot.agent.keyword_only_on_purpose,
        anchor=Anchor(file_id, hits[0].start_line, hits[0].end_line) if file_id else None,
    )
    failing = [pair for pair, state in zip(tested, states, strict=True) if state is not State.OK]
    actions = tuple(action for pair in failing for action in _remedies(snapshot, *pair))
    sentences = tuple(_sentence(*pair) for pair in (failing or tested)[:5])
    return evidence, Detail(sentences, actions=actions or (Action.USE_KEYWORD_SEARCH,))


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[SearchEvidence | Unknown, Detail]:
    snapshot.require_settings()
    if plugin := plugins.ungranted(snapshot.agent):
        sentence = _(
            "{name} was installed without the permission to read chats.", name=plugins.described(plugin).name
        )
        evidence = SearchEvidence(at=snapshot.at, plugin_not_allowed=True)
        return evidence, Detail((sentence,), actions=(Action.ALLOW_PLUGIN,))
    found, detail = of_own_search(snapshot, seen)
    if known_obstacle(snapshot) or not (stores := plugins.stores(snapshot.agent)):
        return found, detail
    names = plugins.names_of(stores)
    limit = _("This light is about the notes. What {name} keeps is not tested.", name=names)
    return found, structs.replace(detail, sentences=(*detail.sentences, limit))


def of_own_search(snapshot: AgentSnapshot, seen: Observations) -> tuple[SearchEvidence | Unknown, Detail]:
    """The evidence on OpenClaw's own search, which is all that bears on words in a file."""
    snapshot.require_settings()
    obstacle = known_obstacle(snapshot)
    answers = obstacle or seen.searches or seen.failure
    asked = {"at": seen.searched_at or seen.at, "confidence": Confidence.RUNTIME}
    technical = ((_("Embedding provider"), snapshot.agent.search_provider),)
    unsourced = () if snapshot.indexes_notes else (_("The search settings leave the notes out."),)
    if not answers:
        return SearchEvidence(at=snapshot.at, missed=len(unsourced)), Detail(
            unsourced, technical, (Action.TUNE_SEARCH,)
        )
    if isinstance(answers, CheckUnavailable):
        evidence, detail = _of_outage(snapshot, answers, {"at": snapshot.at} if obstacle else asked)
        sentences, actions = detail.sentences, detail.actions
    else:
        tested = [(each, answers[each.id]) for each in seen.subjects if each.id in answers]
        evidence, detail = _of_results(snapshot, tested, asked)
        sentences = (*detail.sentences, *unsourced)
        actions = (*detail.actions, Action.RESTART_GATEWAY) if seen.settings_lag else detail.actions
    if seen.settings_lag:
        sentences += (_("OpenClaw is running with older settings, and needs a restart."),)
    return evidence, Detail(sentences, () if isinstance(evidence, Unknown) else technical, actions)
