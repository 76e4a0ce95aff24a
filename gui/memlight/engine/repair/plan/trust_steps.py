"""No edit of ours may cost the agent a startup file: where one would, the plan includes a review."""

from collections.abc import Sequence

from msgspec import structs

from memlight.engine.ledger.ledger import Ledger
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.disk import content_hash
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.trust import (
    GUARDED,
    MEMORY,
    TrustRecord,
    WorkspaceState,
    read_workspace_state,
)
from memlight.engine.openclaw.runtime.scripted_model import add_to_config, clears_elsewhere, may_clear
from memlight.engine.openclaw.runtime.shared_state import finished_subagents
from memlight.engine.records.markdown import diff
from memlight.engine.repair.plan import config_steps
from memlight.engine.repair.plan.files import settled, state_of
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.lines import stripped_lines
from memlight.model.evidence import Injection, Trust
from memlight.model.findings import Diagnosis
from memlight.model.language import _, listed
from memlight.model.plan import Review
from memlight.model.steps import ChangeFile, ClearTrust, FileState, Regular, Step
from memlight.model.vocabulary import Layer, Light


def _last_trusted(planner: Planner, name: str, record: TrustRecord) -> str | None:
    """The text that the agent itself last wrote, if the index or the ledger still has it."""
    if record.untrusted:
        return None
    if attempt(lambda: planner.snapshot.index.hashes.get(name)) == record.file_hash:
        indexed = attempt(indexed_text, planner.agent, name)
        return indexed if isinstance(indexed, str) else None
    copy = Ledger(planner.snapshot.kept).last_trusted(name)
    return copy.decode("utf-8", "replace") if copy and content_hash(copy) == record.file_hash else None


def _obstacle(agent: Agent, through_gateway: bool) -> str | None:
    if not agent.installation.program:
        return _("The OpenClaw program was not found.")
    if not agent.release.traits.incognito and isinstance(
        busy := attempt(finished_subagents, agent), CheckUnavailable
    ):
        return str(busy)
    if through_gateway and clears_elsewhere(agent):
        return _("The agent runs in a sandbox or in another program. Quit OpenClaw, then try again.")
    if through_gateway and not may_clear(agent):
        return _("The agent is denied the file tools that clear the mark. Quit OpenClaw, then try again.")
    return None


def unreviewed(done: Sequence[Step], undoing: Sequence[Step]) -> list[Review]:
    """Text that an undo brings back into a file whose mark is gone, although nobody vouched for that text."""
    cleared = {step.path for step in done if isinstance(step, ClearTrust) and not step.was_trusted}
    return [
        Review(step.path.name, step.after.content.decode("utf-8", "replace"))
        for step in undoing
        if isinstance(step, ChangeFile) and step.path in cleared and isinstance(step.after, Regular)
    ]


def still_arrives(steps: Sequence[Step], after: Diagnosis) -> bool | None:
    """Whether sessions receive a MEMORY.md that the steps wrote, now and later. None if unknown."""
    wrote = any(
        step.path.name == MEMORY
        for step in steps
        if isinstance(step, ClearTrust) or (isinstance(step, ChangeFile) and step.after and not step.lasting)
    )
    startup = after[Layer.BOOTSTRAP]
    if not wrote or startup.light is Light.UNKNOWN:
        return None if wrote else True
    absent = startup.facts.get("status") in (Injection.NOT_LOADED, Injection.MISSING_MARKER)
    return not absent and startup.facts.get("trust", Trust.FINE) == Trust.FINE


def _blind_edits(planner: Planner) -> list[str]:
    """The edited startup files that could be lost under a trust rule that is not known."""
    if planner.agent.release.trust_known:
        return []
    edits = (planner.planned(planner.workspace / name) for name in GUARDED)
    return [
        edit.path.name
        for edit in edits
        if edit
        and isinstance(edit.before, Regular)
        and isinstance(edit.after, Regular)
        and edit.before.content != edit.after.content
    ]


def _lines(state: FileState) -> set[str]:
    content = state.content if isinstance(state, Regular) else b""
    return stripped_lines(content.decode("utf-8", "surrogateescape")) | {""}


def trusted_lines(done: Sequence[Step]) -> set[str]:
    """What a repair found in the files whose trust it kept. Its undo may bring that back unread."""
    kept = {step.path for step in done if isinstance(step, ClearTrust) and step.was_trusted}
    doubted = {step.path for step in done if isinstance(step, ClearTrust)} - kept
    changes = (step for step in done if isinstance(step, ChangeFile) and step.path.name in GUARDED)
    return set().union(*(_lines(step.before) for step in changes if step.path not in doubted))


def _clearing(planner: Planner, state: WorkspaceState, name: str) -> ClearTrust | None:
    """The step that keeps one startup file trusted, if it needs one. Adds the review that this takes."""
    path = settled(planner.workspace / name)
    edit = planner.planned(path)
    before = edit.before if edit else state_of(path)
    file = edit.after if edit else before
    if not isinstance(file, Regular):
        return None
    text = file.content.decode("utf-8", "replace")
    if state.trust(name, file.content) is Trust.FINE:
        if name in planner.needs_review:
            planner.reviews.append(Review(name, text, None, trusted_now=True))
        return None
    trusted_now = isinstance(before, Regular) and state.trust(name, before.content) is Trust.FINE
    known = None if trusted_now else _last_trusted(planner, name, state.records[name])
    if not (trusted_now and _lines(file) <= _lines(before) | planner.own_lines):
        planner.reviews.append(Review(name, text, None if known is None else diff(known, text), trusted_now))
    label = _("OpenClaw’s own tool deletes {name} with its trust mark, and Memlight puts the same text back.")
    return ClearTrust(label.format(name=name), path, file, trusted_now)


def with_helper(planner: Planner, clearing: list[Step]) -> list[Step]:
    """The steps, between adding and removing the scripted model that a running gateway needs."""
    draft = ConfigDraft(planner.agent.profile, planner.config.config)
    add_to_config(draft, planner.agent)
    label = _("For a few seconds, add a helper on this computer to OpenClaw’s models.")
    added = [structs.replace(step, passing=True) for step in config_steps.file_changes(draft, label)]
    label = _("Take the helper out of the settings again.")
    removed = [structs.replace(step, label=label, before=step.after, after=step.before) for step in added]
    return [*added, config_steps.take_effect(planner), *clearing, *removed, config_steps.take_effect(planner)]


def steps(planner: Planner) -> list[Step]:
    """The steps that keep the edited startup files trusted."""
    edited = [
        each for each in GUARDED if planner.planned(planner.workspace / each) or each in planner.retrust
    ]
    if not edited:
        return []
    if blind := _blind_edits(planner):
        message = _(
            "Memlight does not know when OpenClaw {release} stops trusting a file that someone else has "
            "edited, so it leaves {names} alone. Ask the agent to make the change, or update Memlight."
        )
        planner.blocker = message.format(release=planner.agent.release.label, names=listed(blind))
        return []
    state = read_workspace_state(planner.agent, planner.workspace)
    clearing: list[Step] = [step for name in edited if (step := _clearing(planner, state, name))]
    if not clearing:
        return []
    # An older gateway lets the command line run beside it.
    through_gateway = planner.snapshot.gateway_running and planner.agent.release.traits.incognito
    planner.notes.append(
        _(
            "OpenClaw drops a startup file that someone else has edited, as a defence against planted text. "
            "Read the text, and go on only if all of it is yours. No chat model is called."
        )
        if planner.reviews
        else _("OpenClaw drops a file that is edited by hand. Memlight keeps it trusted, at no cost.")
    )
    if obstacle := _obstacle(planner.agent, through_gateway):
        message = _("Memlight cannot safely have OpenClaw trust the file here, so nothing is changed. {why}")
        planner.blocker = message.format(why=obstacle)
    return with_helper(planner, clearing) if through_gateway else clearing
