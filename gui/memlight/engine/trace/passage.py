"""One passage's way through the layers. A fault that does not touch it is left out."""

from collections.abc import Callable, Mapping

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.check.layers.bootstrap import garbled_others
from memlight.engine.check.layers.file import misnamed_copies
from memlight.engine.check.layers.search import evidence_for
from memlight.engine.check.layers.workspace import intended_folders
from memlight.engine.check.observations import Observations, Subject
from memlight.engine.check.record_rows import file_in_index, passage_at_startup
from memlight.engine.check.report import Report
from memlight.engine.check.runner import gather
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.memory.budget import units
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.notes import Skipped
from memlight.engine.openclaw.memory.startup import USER_CAP, Loaded, Withheld, startup_names
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.runtime.answers import Found
from memlight.engine.text.matching import words_of
from memlight.model.catalogue import STATES, headline
from memlight.model.classify import judge
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Action, Layer, Light, Reason, State

TRACED = "traced"
WHY_IGNORED = {
    Skipped.ENDING: _("Its name does not end in “.md”."),
    Skipped.LINK: _("It is a link, or lies behind one."),
    Skipped.FOLDER: _("It is outside the folder “memory”."),
    Skipped.ABSENT: _("It is named in extraPaths, but is not there."),
    Skipped.RETIRED: _("Earlier releases loaded it at startup, and this one no longer does."),
    Skipped.ENCODING: _("It is saved as UTF-16, so its words cannot be found."),
}
Step = tuple[Finding, Detail]


class Passage(Subject, frozen=True, kw_only=True):
    """With an empty `query`, nothing of it is sent anywhere."""

    text: str
    folder: str | None = None


def skipped_entry(survey: Survey, path: str) -> str:
    """What to have indexed for this file's sake: a folder that holds it, or else the file itself."""
    folder = path.rpartition("/")[0]
    whole = folder and path.endswith(".md") and path not in survey.notes.skipped
    holders = (name for name in survey.notes.skipped if path.startswith(f"{name}/"))
    return next(holders, folder if whole else path)


def is_searchable(survey: Survey, passage: Passage) -> bool:
    return not passage.folder and passage.path in survey.notes and passage.path not in survey.notes.skipped


def found_for(seen: Observations | None, passage: Passage) -> Found | None:
    """Any search with the same words answers for it."""
    if seen is None or not isinstance(seen.searches, Mapping):
        return None
    return next((seen.searches[each.id] for each in seen.subjects if each.query == passage.query), None)


def recast(finding: Finding, result: State | Reason | Light) -> Finding:
    if isinstance(result, Light):
        return structs.replace(finding, light=result, state=State.OK, reason=None)
    if isinstance(result, Reason):
        return structs.replace(finding, light=Light.UNKNOWN, state=State.UNKNOWN, reason=result)
    return structs.replace(finding, light=STATES[result].light, state=result, reason=None)


class _Way:
    def __init__(self, report: Report, passage: Passage) -> None:
        assert report.survey and report.observations
        self._report, self._survey, self._seen = report, report.survey, report.observations
        self._passage, self._path = passage, passage.path
        self._steps: dict[Layer, Step] = {}

    def walk(self) -> dict[Layer, Step]:
        judges: Mapping[Layer, Callable[[Finding], Step]] = {
            Layer.WORKSPACE: self._workspace,
            Layer.FILE: self._file,
            Layer.WRITE: self._write,
            Layer.SCOPE: self._scope,
            Layer.BOOTSTRAP: self._startup,
            Layer.INDEX: self._index,
            Layer.SEARCH: self._search,
        }
        for layer, step in judges.items():
            overall = self._report.diagnosis[layer]
            # Of a file that the agent does not have, only that it was written can be said.
            astray = any(self._failed(each) for each in (Layer.WORKSPACE, Layer.FILE))
            try:
                waits = astray and layer is not Layer.WRITE
                self._steps[layer] = _plain(recast(overall, Reason.EARLIER_LAYER)) if waits else step(overall)
            except Unlearned as error:
                self._steps[layer] = recast(overall, error.reason), Detail((error.explanation,))
        return self._steps

    def _failed(self, layer: Layer) -> bool:
        return layer in self._steps and self._steps[layer][0].light is Light.FAIL

    def _as_overall(self, finding: Finding) -> Step:
        """For a fault of the whole agent's, with its repairs even where an unrelated one comes first."""
        detail = gather(finding.layer, self._survey, self._seen)[1]
        known = STATES[finding.state].actions if finding.state in STATES else ()
        actions = tuple(dict.fromkeys(action for action in detail.actions if action in known))
        return finding, Detail((headline(finding), *detail.sentences), actions=actions)

    def _workspace(self, overall: Finding) -> Step:
        if overall.light is Light.UNKNOWN:
            return self._as_overall(overall)
        survey, folder = self._survey, self._passage.folder
        if not folder:
            return _said(overall, Light.PASS, _("It is in the folder that the agent uses."))
        message = _("It is in {there}, but the agent works in {here}.")
        actions = [Action.POINT_WORKSPACE] * (folder in map(str, intended_folders(survey)))
        actions += [Action.MIGRATE_WORKSPACE] * (not survey.target.expected_workspace)
        sentence = message.format(there=folder, here=survey.workspace)
        return _said(overall, State.WRONG_WORKSPACE, sentence, *actions)

    def _file(self, overall: Finding) -> Step:
        stands_in = overall.state is State.MISSING_ON_DISK and self._path in misnamed_copies(self._survey)
        if (self._path == MEMORY and overall.light is not Light.PASS) or stands_in:
            return self._as_overall(overall)
        return _said(overall, Light.PASS, _("It is in {path}.").format(path=self._path))

    def _write(self, overall: Finding) -> Step:
        first, last = self._passage.first_line, self._passage.last_line
        one, several = _("It was written, on line {first}."), _("It was written, on lines {first} to {last}.")
        return _said(overall, Light.PASS, (one if first == last else several).format(first=first, last=last))

    def _scope(self, overall: Finding) -> Step:
        if self._path != MEMORY:
            return _said(overall, Light.NOT_APPLICABLE, _("Only MEMORY.md is kept to private sessions."))
        if overall.state is State.SCOPE_EXCLUDED or overall.light is Light.UNKNOWN:
            return _plain(overall)
        return _said(overall, Light.PASS, _("This kind of session may see it."))

    def _loaded(self) -> Loaded | None:
        if self._path not in startup_names(self._survey.agent.release):
            return None
        return next((file for file in self._survey.startup.files if file.name == self._path), None)

    def _startup(self, overall: Finding) -> Step:
        received = _("Every new session receives it.")
        if self._path == MEMORY:
            lines = range(self._passage.first_line, self._passage.last_line + 1)
            finding = passage_at_startup(self._survey, overall, MEMORY, lines)
            if finding is overall:
                return self._as_overall(overall)
            if finding.state is State.BOOTSTRAP_TRUNCATED:
                cut = _(
                    "It is in the part of MEMORY.md that OpenClaw cuts out, so no session starts with it."
                )
                return _said(overall, finding.state, cut, *self._as_overall(overall)[1].actions)
            if finding.state is State.BOOTSTRAP_PARTIAL:
                labelled = _("It is under a project label, so only that project’s sessions receive it.")
                return _said(overall, finding.state, labelled)
            return _said(overall, Light.PASS, received)
        if not (file := self._loaded()):
            return _said(overall, Light.NOT_APPLICABLE, _("This file is not loaded at startup."))
        if other := self._seen.other_runtime or self._survey.agent.other_runtime:
            raise Unlearned(Reason.OTHER_RUNTIME, other)
        if file.withheld is Withheld.UNTRUSTED:
            sentence = _("OpenClaw has stopped trusting {path}.").format(path=self._path)
            return _said(overall, State.BOOTSTRAP_UNTRUSTED, sentence, Action.REVIEW_AND_TRUST)
        if file.withheld:
            sentence = _("OpenClaw does not load {path}.").format(path=self._path)
            remedies = [Action.ENABLE_BOOTSTRAP] * (file.withheld is Withheld.SWITCHED_OFF)
            return _said(overall, State.BOOTSTRAP_LOAD_FAILURE, sentence, *remedies)
        if file.name in garbled_others(self._survey):
            sentence = _("{path} is not saved as UTF-8 text, so it arrives garbled.").format(path=self._path)
            return _said(overall, State.BOOTSTRAP_PARTIAL, sentence)
        if not self._is_cut(file):
            return _said(overall, Light.PASS, received)
        sentence = _("It is in the part of {path} that OpenClaw cuts out.").format(path=self._path)
        remedies = [Action.RAISE_BUDGET] * (not (file.name == USER and file.limit == USER_CAP))
        if file.name == "AGENTS.md":
            sentence += " " + _("OpenClaw keeps some lines from there that look like rules.")
        return _said(overall, State.BOOTSTRAP_TRUNCATED, sentence, *remedies)

    def _is_cut(self, file: Loaded) -> bool:
        lines = units(self._survey.files[file.name].text).split("\n")
        start = sum(len(line) + 1 for line in lines[: self._passage.first_line - 1])
        end = sum(len(line) + 1 for line in lines[: self._passage.last_line]) - 1
        return not file.cut.whole and end > file.cut.head and start < file.cut.raw - file.cut.tail

    def _index(self, overall: Finding) -> Step:
        survey, path = self._survey, self._path
        if not is_searchable(survey, self._passage):
            if self._loaded():
                return _said(overall, Light.NOT_APPLICABLE, _("OpenClaw does not index this startup file."))
            why = WHY_IGNORED[survey.notes.skipped.get(skipped_entry(survey, path), Skipped.FOLDER)]
            sentence = _("It is in {path}, which OpenClaw ignores. {why}").format(path=path, why=why)
            return _said(overall, State.NOTES_IGNORED, sentence, Action.ADOPT_NOTES)
        finding = file_in_index(survey, overall, path)
        if finding is overall:
            return self._as_overall(overall)
        if finding.light is Light.PASS or self._indexed_earlier():
            return _said(overall, Light.PASS, _("The search index has it."))
        if finding.light is Light.UNKNOWN:
            sentence = _("It was written a moment ago, and OpenClaw has not had time to index it.")
            return _said(overall, Reason.INDEXING, sentence)
        sentence = _("It is in {path}, but not yet in the search index.").format(path=path)
        return _said(overall, State.SEARCH_STALE, sentence, Action.SYNC_INDEX, Action.REBUILD_INDEX)

    def _indexed_earlier(self) -> bool:
        """A later change elsewhere in its file does not take a passage out of the index."""
        words = b" ".join([b"", *words_of(self._passage.text), b""])
        return words in b" ".join([b"", *words_of(indexed_text(self._survey.agent, self._path)), b""])

    def _search(self, overall: Finding) -> Step:
        survey, passage, index = self._survey, self._passage, self._steps[Layer.INDEX][0]
        if not is_searchable(survey, passage):
            if index.light is Light.NOT_APPLICABLE:
                return _said(overall, Light.NOT_APPLICABLE, _("It needs no search."))
            return _plain(recast(overall, Reason.EARLIER_LAYER))
        seen = Observations(depth=self._seen.depth, at=self._seen.at)
        if passage.query:
            found = found_for(self._seen, passage)
            seen = structs.replace(self._seen, searches={passage.id: found}) if found else self._seen
        evidence, detail = evidence_for(survey, seen, [passage])
        finding = judge(Layer.SEARCH, evidence, {Layer.INDEX: index})
        if finding.light in (Light.PASS, Light.WARN):
            return _said(finding, Light.PASS, _("A search for your words returns it."))
        if finding.reason is Reason.NOT_CHECKED:
            return finding, Detail((_("Whether a search for your words returns it has not been tested."),))
        if finding.reason is Reason.EARLIER_LAYER and index.light is Light.PASS:
            sentence = _("Search cannot be tested until the index has caught up with other changes.")
            return finding, Detail((sentence,), actions=self._report.details[Layer.INDEX].actions)
        known = STATES[finding.state].actions if finding.state in STATES else ()
        actions = tuple(action for action in detail.actions if action in known)
        return finding, Detail((headline(finding), *detail.sentences), actions=actions)


def _plain(finding: Finding) -> Step:
    return finding, Detail((headline(finding),))


def _said(overall: Finding, result: State | Reason | Light, sentence: str, *actions: Action) -> Step:
    return recast(overall, result), Detail((sentence,), actions=actions)


def deciding(findings: tuple[Finding, ...]) -> Finding | None:
    """What first stands in the passage's way. Every warning that is left does."""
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
