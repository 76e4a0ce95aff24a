"""Makes the plan, and adds what each repair owes: settings applied, trust kept, index synced."""

from memlight.engine.openclaw.memory.first_run import ends_first_run
from memlight.engine.repair.plan import config_steps, index_steps, trust_steps
from memlight.engine.repair.plan.planner import Planner
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.vocabulary import Action


def _tell_of_first_run(planner: Planner) -> None:
    inside = f"{real(planner.agent.workspace)}/"
    written = [str(path).removeprefix(inside) for path, edit in planner.edits.items() if edit.after]
    if ends_first_run(planner.agent, written):
        planner.notes.append(
            _(
                "This ends the agent’s first-run set-up: at its next chat OpenClaw deletes BOOTSTRAP.md, "
                "and the agent no longer asks who it is. Undo cannot bring that back afterwards. "
                "To keep the set-up, finish your first conversation with the agent before you go on."
            )
        )


def finish(planner: Planner, action: Action, summary: str) -> Plan:
    _tell_of_first_run(planner)
    if planner.preferences != planner.snapshot.preferences:
        planner.prefer(_("Bring Memlight’s list of what it watches up to date."), planner.preferences)
    rescue, sync = index_steps.steps(planner)
    steps = [
        *rescue,
        *planner.steps,
        *planner.edits.values(),
        *config_steps.steps(planner),
        *trust_steps.steps(planner),
        *sync,
    ]
    return Plan(
        action=action,
        summary=summary,
        yes_label=planner.yes_label,
        steps=tuple(steps),
        notes=tuple(planner.notes),
        forms=tuple(planner.forms),
        reviews=tuple(planner.reviews),
        proofs=tuple(planner.proofs),
        choices=planner.choices,
        forgets=planner.forgets,
        outdated=planner.outdated,
        blocker=planner.blocker,
        is_idle=planner.is_idle,
        is_in_force=planner.is_in_force,
    )
