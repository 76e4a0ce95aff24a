"""The steps that put a config draft on disk and into a running gateway."""

import json
from typing import Any

from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.repair.plan.files import NEW_FILE_MODE, state_of
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _
from memlight.model.steps import ApplySettings, ChangeFile, Regular, Step


def _shown(value: Any) -> str:
    return _("OpenClaw’s default") if value is None else json.dumps(value, ensure_ascii=False)


def file_changes(draft: ConfigDraft, label: str) -> list[ChangeFile]:
    """The steps that write the draft. No diff is shown: the lines around a setting can hold a key."""
    steps = []
    for path, content in draft.files.items():
        present, original = state_of(path), draft.original.files.get(path)
        mode = present.mode if isinstance(present, Regular) else NEW_FILE_MODE
        before = None if original is None else Regular(original, mode)
        steps.append(ChangeFile(label, path, before, Regular(content, mode), show_diff=False))
    return steps


def take_effect(planner: Planner, restart: bool = False) -> ApplySettings:
    if not planner.snapshot.gateway_running:
        return ApplySettings(_("OpenClaw uses the new settings from the next chat on."))
    restart = restart or not planner.agent.reloads_settings
    if not planner.agent.release.traits.incognito:
        label = (
            _("Restart OpenClaw yourself afterwards. Memlight cannot restart this version.")
            if restart
            else _("OpenClaw picks the new settings up by itself.")
        )
        return ApplySettings(label, restart=restart)
    if restart:
        return ApplySettings(_("Restart OpenClaw. The agents are away for a few seconds."), restart=True)
    return ApplySettings(_("Wait until OpenClaw uses the settings, and restart it if it does not by itself."))


def steps(planner: Planner) -> list[Step]:
    draft = planner.config
    if not draft.changes:
        return [take_effect(planner, restart=True)] if planner.restart else []
    change = _("Change {setting} from {old} to {new}.")
    label = " ".join(
        change.format(setting=".".join(map(str, keys)), old=_shown(old), new=_shown(new))
        for keys, old, new in draft.changes
    )
    planner.notes.append(
        _("OpenClaw checks the new settings before they are saved. The rest stay as they are.")
    )
    if planner.restart and not (planner.agent.release.traits.incognito or planner.snapshot.gateway_running):
        planner.notes.append(_("If OpenClaw is running, restart it afterwards."))
    return [*file_changes(draft, label), take_effect(planner, planner.restart)]
