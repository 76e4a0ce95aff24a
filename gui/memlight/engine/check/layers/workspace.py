"""Workspace: whether the agent works in the folder that holds its memory."""

import re
from pathlib import Path

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.discovery.profiles import user_home
from memlight.engine.openclaw.disk import FileKind
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.candidates import likely_cause, other_memory_folders
from memlight.files.paths import is_file, is_folder, real, small_text
from memlight.model.evidence import WorkspaceEvidence
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Confidence, Reason, Route

_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")


def intended_folders(snapshot: AgentSnapshot, traced: str | None = None) -> list[Path]:
    """Where the memory should be, if that is not the folder in use. Likeliest first.

    `traced` is a folder in which the owner has found something missing, which outranks what was confirmed.
    """
    named = snapshot.target.expected_workspace or (
        None if traced else snapshot.preferences.confirmed_workspace
    )
    if named:
        return [] if real(named) == real(snapshot.workspace) else [Path(named)]
    last = traced or snapshot.seen.workspace
    folders = [Path(last)] if last and real(last) != real(snapshot.workspace) else []
    if snapshot.memory.kind is FileKind.ABSENT and not snapshot.preferences.no_memory:
        folders += other_memory_folders(snapshot.agent, snapshot.seen.former_workspaces)
    return list(dict.fromkeys(folders))


def file_system_of(folder: Path, mounts: str) -> str:
    """The type of the folder's file system, from the text of /proc/self/mounts. macOS has none."""
    best, kind = -1, ""
    for point, mounted in re.findall(r"^\S+ (\S+) (\S+)", mounts, re.M):
        point = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), point)
        if len(point) >= best and f"{folder}/".startswith(point.rstrip("/") + "/"):
            best, kind = len(point), mounted
    return kind


def _fleeting(snapshot: AgentSnapshot) -> str | None:
    folder = real(snapshot.workspace)
    own = snapshot.services.environ.get("TMPDIR")
    own_folders = [own] if own and real(own) != real(user_home(snapshot.services.environ)) else []
    if any(folder.is_relative_to(real(temporary)) for temporary in (*_TEMPORARY, *own_folders)):
        return _("It is inside a folder for temporary files.")
    kind = file_system_of(folder, small_text("/proc/self/mounts"))
    if kind in ("tmpfs", "ramfs"):
        return _("It is kept in the computer’s working memory, not on a disk.")
    if kind == "overlay" and any(map(is_file, ("/.dockerenv", "/run/.containerenv"))):
        return _("It is in a container’s own layer, which goes when the container is replaced.")
    return None


def _require_certainty(snapshot: AgentSnapshot, seen: Observations) -> None:
    """Raises where the folder depends on variables that only the gateway can confirm."""
    if seen.route is Route.GATEWAY:
        return
    if apart := snapshot.agent.workspace_for_service():
        message = _(
            "{names} is set for Memlight, but not in the gateway’s service. "
            "Without it, the agent works in {path}."
        )
        raise CheckUnavailable(Reason.UNPREDICTABLE, message.format(names=listed(apart[1]), path=apart[0]))
    if "${" in str(snapshot.workspace):
        message = _("The workspace setting uses a variable that is not set: {path}")
        raise CheckUnavailable(Reason.UNPREDICTABLE, message.format(path=snapshot.workspace))


def untested_notice(snapshot: AgentSnapshot) -> str | None:
    message = _(
        "Memlight’s reading of the files is untested for OpenClaw {release}. A deeper check tells for sure."
    )
    return None if snapshot.agent.release.tested else message.format(release=snapshot.agent.release.label)


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[WorkspaceEvidence, Detail]:
    snapshot.require_settings()
    agent = snapshot.agent
    agent.require_workspace()
    intended, fleeting = intended_folders(snapshot), _fleeting(snapshot)
    sentences = [_("The agent works in {path}.", path=snapshot.workspace)]
    actions = []
    if intended:
        sentences.append(_("Its memory should be in {path}.", path=intended[0]))
        sentences += filter(None, [likely_cause(agent, intended[0]), upgrade_notice(snapshot)])
        if any(map(is_folder, intended)):
            actions += [Action.POINT_WORKSPACE, Action.MIGRATE_WORKSPACE]
        if not snapshot.target.expected_workspace:
            actions.append(Action.CONFIRM_WORKSPACE)
    else:
        _require_certainty(snapshot, seen)
        sentences += filter(None, [fleeting])
    if real(snapshot.predicted_workspace) != real(snapshot.workspace):
        sentences.append(_("The settings alone suggested {path}.", path=snapshot.predicted_workspace))

    programs = agent.installation.programs
    technical = [(_("Settings"), str(agent.profile.config_path)), (_("Workspace"), str(snapshot.workspace))]
    technical += [
        (_("Program"), f"{each.path} {each.release.label if each.release else ''}") for each in programs
    ]
    if len({program.release for program in programs if program.release}) > 1:
        message = _("Several releases of OpenClaw are installed. Memlight uses {release}, at {path}.")
        sentences.append(message.format(release=agent.release.label, path=programs[0].path))
    if not agent.installation.known_release:
        technical.append((_("Release"), _("Not known; taken to be {release}", release=agent.release.label)))
    sentences += filter(None, [untested_notice(snapshot)])

    evidence = WorkspaceEvidence(
        at=seen.at if seen.workspace else snapshot.at,
        confidence=Confidence.RUNTIME if seen.workspace else Confidence.FILES,
        active_workspace_matches=not intended,
        confirmed=bool(snapshot.target.expected_workspace or snapshot.preferences.confirmed_workspace),
        durable=not fleeting,
    )
    return evidence, Detail(tuple(sentences), tuple(technical), tuple(actions))


def upgrade_notice(snapshot: AgentSnapshot) -> str | None:
    """A sentence on the upgrade, if the release has changed since everything was last in order."""
    now, before = snapshot.agent.installation.known_release, snapshot.seen.release
    if now and before and now.label != before:
        return _("This began when OpenClaw changed from {old} to {new}.", old=before, new=now.label)
    return None
