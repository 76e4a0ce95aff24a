"""The edits of the config that let more of the startup files through."""

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.draft import ConfigDraft


def set_budgets(draft: ConfigDraft, agent: Agent, per_file: int, total: int) -> None:
    keys = ("agents", "defaults") if agent.release.traits.shared_startup_settings else agent.member.keys
    if per_file != agent.file_budget:
        draft.set((*keys, "bootstrapMaxChars"), per_file)
    if total != agent.total_budget:
        draft.set((*keys, "bootstrapTotalMaxChars"), total)


def switch_injection_on(draft: ConfigDraft, agent: Agent) -> None:
    draft.set((*agent.member.keys, "contextInjection"), "always")
