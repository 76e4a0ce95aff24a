from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.check.layers import listed, trust
from memlight.engine.check.layers.file import only_in_icloud
from memlight.engine.check.observations import Observations
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.memory.startup import USER_CAP, Loaded, Startup, Withheld, predict_startup
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.runtime.answers import PromptReport, Row
from memlight.engine.text.lines import Encoding, inspect, line_ranges
from memlight.model.evidence import BootstrapEvidence, Injection, Trust, Unknown
from memlight.model.language import _
from memlight.model.vocabulary import Action, Confidence, Reason

# Beyond this many characters, moving text out is the smaller step.
_COSTLY_EVERY_TURN = 100_000
_CAUSES = {
    Withheld.UNREADABLE: _("Its permissions do not let OpenClaw read it."),
    Withheld.TOO_BIG: _("It is larger than 2 MB, so the agent gets an error notice instead."),
    Withheld.SWITCHED_OFF: _("The setting contextInjection is “never”, so no startup file is loaded."),
}
_REMEDIES = {
    Withheld.UNREADABLE: (Action.ENABLE_BOOTSTRAP,),
    Withheld.TOO_BIG: (Action.CURATE_MEMORY,),
    Withheld.SWITCHED_OFF: (Action.ENABLE_BOOTSTRAP,),
}


def incomplete_others(startup: Startup) -> list[Loaded]:
    harmless = (Withheld.ABSENT, Withheld.SWITCHED_OFF)
    return [
        file
        for file in startup.files[:-1]
        if file.withheld not in harmless and (file.withheld or not file.cut.whole)
    ]


def garbled_others(survey: Survey) -> list[str]:
    """OpenClaw reads every startup file as UTF-8. MEMORY.md has a light of its own for that."""
    loaded = (file.name for file in survey.startup.files[:-1] if not file.withheld)
    return [name for name in loaded if inspect(survey.files[name].content or b"") is not Encoding.utf8]


def _predicted(survey: Survey, startup: Startup) -> BootstrapEvidence:
    memory = startup.memory
    user = survey.files[USER].content
    status = Injection.PRESENT if memory.cut.whole else Injection.TRUNCATED
    return BootstrapEvidence(
        at=survey.at,
        status=Injection.NOT_LOADED if memory.withheld else status,
        raw_chars=memory.cut.raw,
        injected_chars=memory.cut.length,
        limit_chars=memory.limit,
        trust=survey.state.trust(MEMORY, survey.memory.content),
        user_file_at_risk=user is not None and survey.state.trust(USER, user) is Trust.AT_RISK,
        filtered_lines=sum(len(file.filtered_lines) for file in startup.files),
        other_files_incomplete=len(
            {*(file.name for file in incomplete_others(startup)), *garbled_others(survey)}
        ),
        prediction_tested_for_release=survey.agent.release.tested,
    )


def _left_out_on_purpose(row: Row, memory: Loaded, report: PromptReport) -> bool:
    """OpenClaw's own cut leaves nothing only when the total is spent. Another runtime reports 0 by design."""
    spent = sum(each.injected_chars or 0 for each in report.injected_workspace_files)
    room_to_spare = memory.cut.length > 0 and spent < report.bootstrap_total_max_chars / 2
    return row.injected_chars == 0 < row.raw_chars and (room_to_spare or not row.truncated)


def _weighed(predicted: BootstrapEvidence, memory: Loaded, report: PromptReport) -> BootstrapEvidence:
    """The report also counts an error notice as the file, and knows nothing of some switches."""
    # An early release loads the lower-case name too.
    row = report.row(MEMORY) or report.row(MEMORY.lower())
    unseen = memory.withheld is Withheld.SWITCHED_OFF or (
        memory.withheld is Withheld.UNTRUSTED and report.apart
    )
    if row and row.missing:
        status, injected = Injection.MISSING_MARKER, 0
    elif row is None or unseen or row.raw_chars != memory.cut.raw or memory.withheld is Withheld.UNREADABLE:
        status, injected = Injection.NOT_LOADED, 0
    elif row.injected_chars is None or _left_out_on_purpose(row, memory, report):
        raise Unlearned(Reason.OTHER_RUNTIME)
    else:
        # An early release's cut can be longer than a short file, and is then not reported as one.
        cut = row.truncated or row.injected_chars != row.raw_chars
        status, injected = Injection.TRUNCATED if cut else Injection.PRESENT, row.injected_chars
    others = [other for other in report.injected_workspace_files if other.truncated and other is not row]
    return structs.replace(
        predicted,
        confidence=Confidence.RUNTIME,
        status=status,
        injected_chars=injected,
        other_files_incomplete=max(predicted.other_files_incomplete, len(others)),
    )


def _explain(survey: Survey, startup: Startup, evidence: BootstrapEvidence) -> Detail:
    memory = startup.memory
    sentences, actions = [], list(_REMEDIES.get(memory.withheld or Withheld.ABSENT, ()))
    if memory.withheld in _CAUSES:
        sentences.append(_CAUSES[memory.withheld])
    elif evidence.status in (Injection.PRESENT, Injection.TRUNCATED):
        message = _("MEMORY.md has {raw:,} characters, and room for {limit:,}.")
        sentences.append(message.format(raw=evidence.raw_chars, limit=evidence.limit_chars))
        if memory.limit < survey.agent.file_budget:
            sentences.append(_("The other startup files come first, and have used most of the total budget."))
        if startup.cut_lines:
            sentences.append(_("Lost: lines {lines}.").format(lines=line_ranges(startup.cut_lines)))
    labelled = [file for file in startup.files if file.filtered_lines]
    for file in labelled:
        message = _(
            "Lines {lines} of {name} are under a project label, and reach only that project’s sessions."
        )
        sentences.append(message.format(lines=line_ranges(file.filtered_lines), name=file.name))

    others = incomplete_others(startup)
    capped = [file for file in others if file.name == USER and file.limit == USER_CAP and not file.withheld]
    if capped:
        sentences.append(_("USER.md is cut at 4,000 characters. No setting raises that cap."))
    if rest := [file.name for file in others if file not in capped]:
        sentences.append(_("Cut or left out: {names}.").format(names=listed(rest)))
    if garbled := garbled_others(survey):
        message = _("These arrive garbled: {names}. Save them as plain UTF-8 text.")
        sentences.append(message.format(names=listed(garbled)))
    of_trust = trust.explain(survey, startup, evidence)
    sentences += of_trust.sentences
    actions += of_trust.actions
    if not memory.withheld and (
        evidence.status is Injection.TRUNCATED or not (others or labelled or garbled)
    ):
        ways = [Action.RAISE_BUDGET, Action.CURATE_MEMORY]
        actions += reversed(ways) if evidence.raw_chars > _COSTLY_EVERY_TURN else ways
    elif any(not file.withheld for file in others if file not in capped):
        actions.append(Action.RAISE_BUDGET)
    technical = [(file.name, f"{file.spent:,} / {file.cut.raw:,}") for file in startup.files if file.cut.raw]
    technical.append((_("Total budget"), f"{startup.total:,}"))
    return Detail(tuple(sentences), tuple(technical), tuple(actions))


def gather(survey: Survey, seen: Observations) -> tuple[BootstrapEvidence | Unknown, Detail]:
    startup = survey.startup
    if other := seen.other_runtime or survey.agent.other_runtime:
        raise Unlearned(Reason.OTHER_RUNTIME, other)
    if survey.agent.release.traits.sandbox_copy_lacks_memory and survey.agent.sandbox_hides_writes:
        # Asking does not help: Memlight's own sessions run outside the sandbox.
        message = _("In a sandbox without write access, this release loads a copy that has no MEMORY.md.")
        raise Unlearned(Reason.NO_SAFE_PROBE, message)
    unreadable = startup.memory.withheld is Withheld.UNREADABLE
    if only_in_icloud(survey) or (unreadable and not isinstance(survey.memory.error, PermissionError)):
        raise Unlearned(Reason.EARLIER_LAYER)
    evidence = predicted = _predicted(survey, startup)
    report = seen.report or seen.failure
    if isinstance(report, PromptReport):
        budgets = (report.bootstrap_max_chars, report.bootstrap_total_max_chars)
        startup = predict_startup(survey.agent, survey.files, survey.state, budgets)
        trust.require_weighable(survey, report)
        evidence = _weighed(_predicted(survey, startup), startup.memory, report)
        absent = {evidence.status, predicted.status} <= {Injection.NOT_LOADED, Injection.MISSING_MARKER}
        agrees = absent or (evidence.status, evidence.injected_chars) == (
            predicted.status,
            predicted.injected_chars,
        )
        evidence = structs.replace(evidence, at=seen.at, prediction_disagreed=not agrees)
    elif report and predicted.status is Injection.PRESENT:
        # A fault that the files show stands; a good prediction is not the answer that was asked for.
        return seen.unknown(report), Detail((str(report),) if str(report) else ())
    elif not startup.memory.withheld and _cannot_predict(survey, startup):
        raise Unlearned(Reason.UNPREDICTABLE)

    detail = _explain(survey, startup, evidence)
    if evidence.prediction_disagreed:
        message = _(
            "The files suggested {expected:,} characters; OpenClaw delivered {seen:,}, and that counts."
        )
        notice = message.format(expected=predicted.injected_chars, seen=evidence.injected_chars)
        detail = structs.replace(detail, sentences=(*detail.sentences, notice))
    return evidence, detail


def _cannot_predict(survey: Survey, startup: Startup) -> bool:
    agent, memory = survey.agent, startup.memory
    # Some releases between the tested ones had a default of 12,000.
    unsure_default = not (
        agent.release.tested
        or agent.release.traits.settled_default_budget
        or agent.setting("bootstrapMaxChars")
    )
    plugin_may_drop_it = bool(agent.other_memory_plugin) and agent.release.traits.plugin_judges_trust
    return not startup.exact or (unsure_default and memory.cut.raw > 12_000) or plugin_may_drop_it
