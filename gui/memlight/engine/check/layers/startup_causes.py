"""The words and repairs for what the Startup light found: each cause with the advice that fits it."""

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import trust
from memlight.engine.openclaw.agent.agent import Delivery
from memlight.engine.openclaw.memory.extra_files import HOOK, PassedOver
from memlight.engine.openclaw.memory.startup import (
    USER_CAP,
    LoadedFile,
    Startup,
    WithheldReason,
    judging_plugin,
)
from memlight.engine.openclaw.memory.trust import USER
from memlight.engine.text.encoding import Encoding, inspect
from memlight.engine.text.lines import line_ranges
from memlight.model.evidence import BootstrapEvidence, Injection
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Confidence

# Beyond this many characters, moving text out is the smaller step.
_COSTLY_EVERY_TURN = 100_000
DELIVERIES = {
    Delivery.CLAUDE_PROMPT: _(
        "This agent runs on Claude CLI. OpenClaw hands that program the same startup files, with the same "
        "size limits."
    ),
    Delivery.CODEX_TOOLS: _(
        "This agent runs on Codex, which is not given the text of MEMORY.md. It is told that the file "
        "exists, and looks things up with its memory tools. No size limit applies, but a fact arrives only "
        "when the agent looks for it."
    ),
    Delivery.CODEX_MESSAGE: _(
        "This agent runs on Codex, and cannot use its memory tools. So OpenClaw sends MEMORY.md with the "
        "first message of a chat, within the usual size limits."
    ),
}
_MEMORY_CAUSES = {
    WithheldReason.UNREADABLE: (_("Its permissions do not let OpenClaw read it."), Action.ENABLE_BOOTSTRAP),
    WithheldReason.TOO_BIG: (
        _("It is larger than 2 MB, so the agent gets an error notice instead."),
        Action.CURATE_MEMORY,
    ),
    WithheldReason.SWITCHED_OFF: (
        _("The setting contextInjection is “never”, so no startup file is loaded."),
        Action.ENABLE_BOOTSTRAP,
    ),
}
_OTHER_CAUSES = {
    WithheldReason.REFUSED: _(
        "{name} is not an ordinary file, so OpenClaw refuses it. Put a real copy there."
    ),
    WithheldReason.TOO_BIG: _(
        "{name} is larger than 2 MB, so the agent gets an error notice instead. Shorten it."
    ),
    WithheldReason.UNTRUSTED: _("OpenClaw has stopped trusting {name}, and leaves it out."),
    None: _("{name} is over its size limit, so part of it is cut. Shorten it, or raise the limit."),
}
_PASSED_OVER = {
    PassedOver.NAME: _("The hook {hook} lists {names}, but loads only usual names, such as AGENTS.md."),
    PassedOver.OUTSIDE: _("The hook {hook} lists {names}, but loads nothing outside the agent’s folder."),
    PassedOver.ABSENT: _("The hook {hook} lists what is not there: {names}."),
    PassedOver.REFUSED: _("The hook {hook} lists {names}, but loads only ordinary files that it can read."),
}


def why_passed_over(why: PassedOver, names: list[str]) -> str:
    return _PASSED_OVER[why].format(hook=HOOK, names=listed(names))


def _of_hook(snapshot: AgentSnapshot) -> Detail:
    lost = snapshot.extra_files.passed_over
    by_cause = {why: [name for name in lost if lost[name] is why] for why in lost.values()}
    return Detail(tuple(why_passed_over(*each) for each in by_cause.items()))


def incomplete_others(startup: Startup) -> list[LoadedFile]:
    harmless = (WithheldReason.ABSENT, WithheldReason.SWITCHED_OFF)
    return [
        file
        for file in startup.others
        if not file.fetched and file.withheld not in harmless and (file.withheld or not file.cut.whole)
    ]


def garbled_others(snapshot: AgentSnapshot) -> list[str]:
    """The startup files other than MEMORY.md that are not UTF-8."""
    loaded = (file.name for file in snapshot.startup.others if not file.withheld)
    return [name for name in loaded if inspect(snapshot.files[name].content or b"") is not Encoding.utf8]


def line_end_cause(name: str, text: str) -> str | None:
    if text.count("\r") <= 2 * text.count("\n") or "\r" not in text.rstrip():
        return None
    return _(
        "{name} has the line ends of old Macs (CR), so OpenClaw takes its lines for one. "
        "Save it with Unix line ends (LF).",
        name=name,
    )


def _of_memory(snapshot: AgentSnapshot, startup: Startup, evidence: BootstrapEvidence) -> Detail:
    memory = startup.memory
    if memory.withheld in _MEMORY_CAUSES:
        sentence, action = _MEMORY_CAUSES[memory.withheld]
        return Detail((sentence,), actions=(action,))
    if evidence.status not in (Injection.PRESENT, Injection.TRUNCATED):
        if memory.withheld or not (plugin := judging_plugin(snapshot.agent)):
            return Detail()
        message = _(
            "OpenClaw loads MEMORY.md and USER.md only if the memory plugin vouches for them, and "
            "“{name}” does not. Update that plugin, or go back to OpenClaw’s own memory plugin."
        )
        return Detail((message.format(name=plugin),))
    if memory.fetched:
        return Detail()
    message = _("MEMORY.md has {raw:,} characters, and room for {limit:,}.")
    sentences = [message.format(raw=evidence.raw_chars, limit=evidence.limit_chars)]
    if memory.limit < snapshot.agent.file_budget:
        sentences.append(
            _("The other startup files come first, and have used most of the room for all of them.")
        )
    one_line = line_end_cause(memory.name, startup.memory_text)
    if startup.cut_lines:
        lost = _("Lost: lines {lines}.", lines=line_ranges(startup.cut_lines))
        middle = _("Lost: {count:,} characters from the middle.")
        count = memory.cut.raw - memory.cut.head - memory.cut.tail
        sentences += [middle.format(count=count), one_line] if one_line else [lost]
    if evidence.status is Injection.PRESENT and (evidence.other_files_incomplete or evidence.filtered_lines):
        return Detail(tuple(sentences))
    ways = (Action.RAISE_BUDGET,) if one_line else (Action.RAISE_BUDGET, Action.CURATE_MEMORY)
    return Detail(tuple(sentences), actions=ways[::-1] if evidence.raw_chars > _COSTLY_EVERY_TURN else ways)


def _of_labels(snapshot: AgentSnapshot, file: LoadedFile) -> Detail:
    if cause := line_end_cause(file.name, snapshot.files[file.name].text):
        return Detail((cause, _("Until then, a single project label keeps all of them from the agent.")))
    message = _(
        "Lines {lines} of {name} are under a project label, and reach only that project’s chats. "
        "Take the label off notes that always apply."
    )
    return Detail((message.format(lines=line_ranges(file.filtered_lines), name=file.name),))


def _of_other(snapshot: AgentSnapshot, file: LoadedFile) -> Detail:
    error = snapshot.files[file.name].error
    if file.withheld is WithheldReason.UNREADABLE and isinstance(error, PermissionError):
        message = _("The permissions of {name} do not let OpenClaw read it. Give its owner read access.")
        return Detail((message.format(name=file.name),), actions=(Action.ENABLE_BOOTSTRAP,))
    if file.withheld is WithheldReason.UNREADABLE:
        return Detail((_("{name} cannot be read: {cause}.", name=file.name, cause=error and error.strerror),))
    if file.name.rpartition("/")[2] == USER and file.limit == USER_CAP and not file.withheld:
        message = _("{name} is cut at 4,000 characters. No setting raises that cap, so shorten it.")
        return Detail((message.format(name=file.name),))
    if not (file.withheld or file.cut.length):
        message = _("The files before {name} use up the room for all, so none of it arrives.")
        return Detail((message.format(name=file.name),), actions=(Action.RAISE_BUDGET,))
    actions = () if file.withheld else (Action.RAISE_BUDGET,)
    return Detail((_OTHER_CAUSES[file.withheld].format(name=file.name),), actions=actions)


def _of_runtime(snapshot: AgentSnapshot, evidence: BootstrapEvidence) -> Detail:
    if snapshot.agent.delivery not in DELIVERIES:
        return Detail()
    asked = _("OpenClaw was asked what it loads. That program itself was not started.")
    delivery = DELIVERIES[snapshot.agent.delivery]
    return Detail((delivery, asked) if evidence.confidence is Confidence.RUNTIME else (delivery,))


def explain(snapshot: AgentSnapshot, startup: Startup, evidence: BootstrapEvidence) -> Detail:
    parts = [
        trust.explain(snapshot, startup, evidence),
        _of_memory(snapshot, startup, evidence),
        *(_of_labels(snapshot, file) for file in startup.files if file.filtered_lines),
        *(_of_other(snapshot, file) for file in incomplete_others(startup)),
        _of_hook(snapshot),
    ]
    if garbled := garbled_others(snapshot):
        message = _("These arrive garbled: {names}. Save them as plain UTF-8 text.")
        parts.append(Detail((message.format(names=listed(garbled)),)))
    parts.append(_of_runtime(snapshot, evidence))
    pasted = [file for file in startup.files if file.cut.raw and not file.fetched]
    technical = [(file.name, f"{file.spent:,} / {file.cut.raw:,}") for file in pasted]
    technical.append((_("Size limit for all files"), f"{startup.total:,}"))
    technical += [(_("Runtime"), name) for name in filter(None, [snapshot.agent.other_runtime])]
    return Detail(
        tuple(dict.fromkeys(sentence for part in parts for sentence in part.sentences)),
        tuple(technical),
        tuple(action for part in parts for action in part.actions),
    )
