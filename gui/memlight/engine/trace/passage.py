"""What becomes of one passage at each layer. A fault that does not touch it is left out."""

from collections.abc import Callable, Mapping

from msgspec import structs

from memlight.api.memory import Match
from memlight.api.report import Detail
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.startup_lines import PassageSpan, startup_file
from memlight.engine.check import spans
from memlight.engine.check.layers import search
from memlight.engine.check.layers.file import misnamed_copies
from memlight.engine.check.layers.index import of_garbled
from memlight.engine.check.layers.startup_causes import DELIVERIES, garbled_others, why_passed_over
from memlight.engine.check.layers.workspace import intended_folders
from memlight.engine.check.observations import Observations
from memlight.engine.check.report import Report
from memlight.engine.check.runner import gather
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.groups.scope import starts_with
from memlight.engine.openclaw.memory.first_run import RULES
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.notes import SkipReason
from memlight.engine.openclaw.memory.startup import USER_CAP, WithheldReason
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.runtime.answers import SearchResults
from memlight.engine.text.word_search import holds_passage
from memlight.model import evidence as e
from memlight.model.catalogue import actions_for, headline
from memlight.model.classify import judge
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Layer, Light, Reason, State

TRACED = "traced"
WHY_IGNORED = {
    SkipReason.ENDING: _("Its name does not end in “.md”."),
    SkipReason.LINK: _("It is a link, or lies behind one."),
    SkipReason.FOLDER: _("It is outside the folder “memory”."),
    SkipReason.ABSENT: _("It is named in extraPaths, but is not there."),
    SkipReason.RETIRED: _("Earlier releases loaded it at startup, and this one no longer does."),
    SkipReason.ENCODING: _("It is saved as UTF-16, so its words cannot be found."),
}
Step = tuple[Finding, Detail]


class Passage(SearchSubject, frozen=True, kw_only=True):
    """A passage that is being traced. With an empty `query`, nothing of it is sent anywhere."""

    text: str
    folder: str | None = None


def passage_at(match: Match, query: str, text: str) -> Passage:
    folder = str(match.folder) if match.folder else None
    return Passage(
        id=TRACED,
        query=query,
        path=match.path,
        exact=False,
        text=text,
        folder=folder,
        first_line=match.start_line,
        last_line=match.end_line,
    )


def skipped_entry(snapshot: AgentSnapshot, path: str) -> str:
    """What to have indexed for this file's sake: a folder that holds it, or else the file itself."""
    folder = path.rpartition("/")[0]
    whole = folder and path.endswith(".md") and path not in snapshot.notes.skipped
    holders = (name for name in snapshot.notes.skipped if path.startswith(f"{name}/"))
    return next(holders, folder if whole else path)


def is_searchable(snapshot: AgentSnapshot, passage: Passage) -> bool:
    return (
        not passage.folder and passage.path in snapshot.notes and passage.path not in snapshot.notes.skipped
    )


def found_for(seen: Observations | None, passage: Passage) -> SearchResults | None:
    """The results of any search that was made with this passage's words."""
    if seen is None or not isinstance(seen.searches, Mapping):
        return None
    return next((seen.searches[each.id] for each in seen.subjects if each.query == passage.query), None)


class _Way:
    """Judges one passage at each layer, by narrowing the agent's evidence to it."""

    def __init__(self, report: Report, passage: Passage) -> None:
        assert report.snapshot and report.observations
        self._report, self._snapshot, self._seen = report, report.snapshot, report.observations
        self._passage, self._path = passage, passage.path
        self._steps: dict[Layer, Step] = {}

    def walk(self) -> dict[Layer, Step]:
        steps: Mapping[Layer, Callable[[Finding], Step]] = {
            Layer.WORKSPACE: self._workspace,
            Layer.FILE: self._file,
            Layer.WRITE: self._write,
            Layer.SCOPE: self._scope,
            Layer.BOOTSTRAP: self._startup,
            Layer.INDEX: self._index,
            Layer.SEARCH: self._search,
        }
        for layer, step in steps.items():
            overall = self._report.diagnosis[layer]
            # Of a file that the agent does not have, only that it was written can be said.
            astray = any(self._failed(each) for each in (Layer.WORKSPACE, Layer.FILE))
            try:
                self._steps[layer] = (
                    _waiting(overall) if astray and layer is not Layer.WRITE else step(overall)
                )
            except CheckUnavailable as error:
                self._steps[layer] = _said(
                    rejudged(overall, e.Unknown, reason=error.reason), error.explanation
                )
        return self._steps

    def _failed(self, layer: Layer) -> bool:
        return layer in self._steps and self._steps[layer][0].light is Light.FAIL

    def _as_overall(self, finding: Finding) -> Step:
        """The step for a fault of the whole agent, with its repairs even if another comes first."""
        return _explained(finding, gather(finding.layer, self._snapshot, self._seen)[1])

    def _workspace(self, overall: Finding) -> Step:
        if overall.light is Light.UNKNOWN:
            return self._as_overall(overall)
        snapshot, folder = self._snapshot, self._passage.folder
        finding = rejudged(overall, e.WorkspaceEvidence, active_workspace_matches=not folder)
        if not folder:
            return _said(finding, _("It is in the folder that the agent uses."))
        message = _("It is in {there}, but the agent works in {here}.")
        actions = [Action.POINT_WORKSPACE] if folder in map(str, intended_folders(snapshot)) else []
        actions += [] if snapshot.target.expected_workspace else [Action.MIGRATE_WORKSPACE]
        return _said(finding, message.format(there=folder, here=snapshot.workspace), *actions)

    def _file(self, overall: Finding) -> Step:
        stands_in = overall.state is State.MISSING_ON_DISK and self._path in misnamed_copies(self._snapshot)
        if (self._path == MEMORY and overall.light is not Light.PASS) or stands_in:
            return self._as_overall(overall)
        return _said(rejudged(overall, e.FileEvidence), _("It is in {path}.", path=self._path))

    def _write(self, overall: Finding) -> Step:
        first, last = self._passage.first_line, self._passage.last_line
        one, several = _("It was written, on line {first}."), _("It was written, on lines {first} to {last}.")
        sentence = (one if first == last else several).format(first=first, last=last)
        return _said(rejudged(overall, e.WriteEvidence, read_back=1), sentence)

    @property
    def _is_for_other_chats(self) -> bool:
        snapshot, path = self._snapshot, self._path
        is_given = starts_with(snapshot.target.session_kind, path, snapshot.agent.release)
        return path != MEMORY and path in snapshot.files and not is_given

    def _scope(self, overall: Finding) -> Step:
        if self._is_for_other_chats:
            sentence = _("This kind of chat starts without {path}, by design.", path=self._path)
            return _said(rejudged(overall, e.ScopeEvidence, private_session=False), sentence)
        if self._path != MEMORY:
            return _said(rejudged(overall, e.Inapplicable), _("Only MEMORY.md is kept to private chats."))
        if overall.state is State.SCOPE_EXCLUDED or overall.light is Light.UNKNOWN:
            return _said(overall, headline(overall))
        return _said(rejudged(overall, e.ScopeEvidence), _("This kind of chat may see it."))

    def _startup(self, overall: Finding) -> Step:
        snapshot, passage, path = self._snapshot, self._passage, self._path
        if self._is_for_other_chats:
            return _said(rejudged(overall, e.Inapplicable), _("A private chat does start with it."))
        if why := snapshot.extra_files.passed_over.get(path):
            # A note is still in reach by search.
            lost = rejudged(overall, e.BootstrapEvidence, other_files_incomplete=1)
            is_note = is_searchable(snapshot, passage)
            return _said(rejudged(overall, e.Inapplicable) if is_note else lost, why_passed_over(why, [path]))
        whole, detail = gather(Layer.BOOTSTRAP, snapshot, self._seen)
        own = spans.at_startup(
            snapshot, self._seen, whole, PassageSpan(path, passage.first_line, passage.last_line)
        )
        if path == MEMORY and (own is whole or overall.light in (Light.UNKNOWN, Light.NOT_APPLICABLE)):
            return _explained(overall, detail)
        finding = judge(Layer.BOOTSTRAP, own, {})
        if finding.reason is Reason.OLD_MARKER:
            return _explained(finding, detail)
        return self._in_startup_file(finding, _explained(overall, detail)[1].actions)

    def _in_startup_file(self, finding: Finding, repairs_of_memory: tuple[Action, ...]) -> Step:
        snapshot, path = self._snapshot, self._path
        file = startup_file(snapshot, path)
        if file is None:
            return _said(finding, _("This file is not loaded at startup."))
        if file.fetched:
            return _said(
                finding,
                DELIVERIES[snapshot.agent.delivery] if path == MEMORY else _("Codex reads it itself."),
            )
        if finding.state is State.BOOTSTRAP_UNTRUSTED:
            sentence = _("OpenClaw has stopped trusting {path}.", path=path)
            return _said(finding, sentence, Action.REVIEW_AND_TRUST)
        if finding.state is State.BOOTSTRAP_LOAD_FAILURE:
            remedies = [Action.ENABLE_BOOTSTRAP] if file.withheld is WithheldReason.SWITCHED_OFF else []
            return _said(finding, _("OpenClaw does not load {path}.", path=path), *remedies)
        if finding.state is State.BOOTSTRAP_PARTIAL:
            garbled = _("{path} is not saved as UTF-8 text, so it arrives garbled.", path=path)
            labelled = _("It is under a project label, so only that project’s chats get it.")
            return _said(finding, garbled if path in garbled_others(snapshot) else labelled)
        if finding.state is not State.BOOTSTRAP_TRUNCATED:
            return _said(finding, _("Every new chat starts with it."))
        if path == MEMORY:
            cut = _("It is in the part of MEMORY.md that OpenClaw cuts out, so no chat starts with it.")
            return _said(finding, cut, *repairs_of_memory)
        sentence = _("It is in the part of {path} that OpenClaw cuts out.", path=path)
        if path == RULES:
            sentence += " " + _("OpenClaw keeps some lines from there that look like rules.")
        is_capped = path == USER and file.limit == USER_CAP
        return _said(finding, sentence) if is_capped else _said(finding, sentence, Action.RAISE_BUDGET)

    @property
    def _is_garbled(self) -> bool:
        notes, passage = self._snapshot.notes, self._passage
        lines = notes[passage.path].split("\n") if passage.path in notes.garbled else []
        return "\ufffd" in "".join(lines[passage.first_line - 1 : passage.last_line])

    def _index(self, overall: Finding) -> Step:
        snapshot, path = self._snapshot, self._path
        if not is_searchable(snapshot, self._passage):
            if startup_file(snapshot, path):
                return _said(
                    rejudged(overall, e.Inapplicable), _("OpenClaw does not index this startup file.")
                )
            why = WHY_IGNORED[snapshot.notes.skipped.get(skipped_entry(snapshot, path), SkipReason.FOLDER)]
            sentence = _("It is in {path}, which OpenClaw ignores. {why}", path=path, why=why)
            return _said(rejudged(overall, e.IndexEvidence, ignored_files=1), sentence, Action.ADOPT_NOTES)
        whole, detail = gather(Layer.INDEX, snapshot, self._seen)
        own = spans.in_index(snapshot, whole, path)
        if own is whole:
            return _explained(overall, detail)
        if self._is_garbled:
            sentences, actions = of_garbled(snapshot, [path])
            return _said(rejudged(overall, e.IndexEvidence, garbled_files=1), " ".join(sentences), *actions)
        finding = judge(Layer.INDEX, own, {})
        # A later change elsewhere in its file does not take a passage out of the index.
        if finding.light is Light.PASS or holds_passage(
            indexed_text(snapshot.agent, path), self._passage.text
        ):
            return _said(rejudged(overall, e.IndexEvidence), _("The search index has it."))
        if finding.reason is Reason.INDEXING:
            return _said(
                finding, _("It was written a moment ago, and OpenClaw has not had time to index it.")
            )
        if overall.reason is Reason.PROVIDER_REFUSES:
            return _explained(overall, detail)
        sentence = _("It is in {path}, but not yet in the search index.", path=path)
        return _said(finding, sentence, Action.SYNC_INDEX, Action.REBUILD_INDEX)

    def _search(self, overall: Finding) -> Step:
        snapshot, passage, index = self._snapshot, self._passage, self._steps[Layer.INDEX][0]
        if not is_searchable(snapshot, passage):
            if index.light is Light.NOT_APPLICABLE:
                return _said(rejudged(overall, e.Inapplicable), _("It needs no search."))
            return _waiting(overall)
        seen = Observations(depth=self._seen.depth, at=self._seen.at)
        if passage.query:
            found = found_for(self._seen, passage)
            seen = structs.replace(self._seen, searches={passage.id: found}) if found else self._seen
        evidence, detail = search.of_own_search(snapshot, structs.replace(seen, subjects=(passage,)))
        if isinstance(evidence, e.SearchEvidence):
            # How the search found it does not matter to this passage.
            evidence = structs.replace(evidence, keyword_fallback=False)
        finding = judge(Layer.SEARCH, evidence, {Layer.INDEX: index})
        if finding.light is Light.PASS:
            return _said(finding, _("A search for your words returns it."))
        if finding.reason is Reason.NOT_CHECKED:
            return _said(finding, _("Whether a search for your words returns it has not been tested."))
        if finding.reason is Reason.EARLIER_LAYER and index.light is Light.PASS:
            sentence = _("Search cannot be tested until the index has caught up with other changes.")
            return _said(finding, sentence, *self._report.details[Layer.INDEX].actions)
        return _explained(finding, detail)


def rejudged(overall: Finding, evidence: Callable[..., e.Observed], **facts: object) -> Finding:
    """The same layer's finding for other evidence, taken at the same time and in the same way."""
    return judge(overall.layer, evidence(at=overall.checked_at, confidence=overall.confidence, **facts), {})


def _said(finding: Finding, sentence: str, *actions: Action) -> Step:
    return finding, Detail((one_line(sentence),), actions=actions)


def _waiting(overall: Finding) -> Step:
    finding = rejudged(overall, e.Unknown, reason=Reason.EARLIER_LAYER)
    return _said(finding, headline(finding))


def _explained(finding: Finding, detail: Detail) -> Step:
    known = actions_for(finding.state)
    actions = tuple(dict.fromkeys(action for action in detail.actions if action in known))
    return finding, Detail((headline(finding), *map(one_line, detail.sentences)), actions=actions)


def deciding(findings: tuple[Finding, ...]) -> Finding | None:
    """The first finding that stands in the passage's way. Every warning that is left does."""
    stopping = [each for each in findings if each.light in (Light.FAIL, Light.WARN)]
    stopping += [each for each in findings if each.state is State.SCOPE_EXCLUDED]
    stopping += [each for each in findings if each.light is Light.UNKNOWN]
    return next((each for each in stopping if each.layer is not Layer.DECISION), None)


def narrowed(report: Report, passage: Passage) -> Report:
    """The report as it holds for this passage alone. Only what first stands in its way offers a repair."""
    steps = _Way(report, passage).walk()
    steps[Layer.DECISION] = report.diagnosis[Layer.DECISION], Detail()
    findings = tuple(finding for finding, _detail in steps.values())
    first = deciding(findings)
    details = {
        layer: detail if finding is first else structs.replace(detail, actions=())
        for layer, (finding, detail) in steps.items()
    }
    return structs.replace(
        report, diagnosis=structs.replace(report.diagnosis, findings=findings), details=details
    )
