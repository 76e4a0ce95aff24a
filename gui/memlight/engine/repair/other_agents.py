"""One repair made for several agents, under one preview and one yes."""

from collections.abc import Mapping

from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.plan import PickMany, Plan
from memlight.model.target import Target


def agents_beside(snapshot: AgentSnapshot) -> dict[Target, str]:
    """Every agent of the installation by its name, this one first, and one for each workspace."""
    roster = snapshot.agent.installation.roster
    members = sorted(roster.members, key=lambda member: member.id != snapshot.agent.id)
    by_folder = {real(roster.workspace(member)): member for member in reversed(members)}
    chosen = [member for member in members if member in by_folder.values()]
    others = {Target(snapshot.target.state_dir, each.id): roster.name_of(each) for each in chosen[1:]}
    return {snapshot.target: roster.name_of(chosen[0]), **others}


def _all_ticks(plans: Mapping[Target, Plan], names: Mapping[Target, str]) -> list[PickMany]:
    """One list of every agent's options, or none."""
    lists = {names[t]: form for t, plan in plans.items() for form in plan.forms if isinstance(form, PickMany)}
    named = {
        option.key: structs.replace(option, detail=f"{name}  ·  {option.detail}")
        for name, form in lists.items()
        for option in form.options
    }
    options = tuple(named.values())
    chosen = frozenset(key for form in lists.values() for key in form.chosen)
    return [PickMany(form.prompt, options, chosen) for form in list(lists.values())[:1]]


def combined(plans: Mapping[Target, Plan], names: Mapping[Target, str]) -> Plan:
    """The first agent's plan, with the others' in it."""
    (own, first), ticks = next(iter(plans.items())), _all_ticks(plans, names)
    busy = {target: plan for target, plan in plans.items() if not plan.is_idle}
    blockers = [plan.blocker for plan in busy.values()] or [
        _("Tick at least one.") if ticks else first.blocker
    ]
    return structs.replace(
        first,
        forms=(*(form for form in first.forms if not isinstance(form, PickMany)), *ticks),
        notes=tuple(dict.fromkeys(note for plan in busy.values() for note in plan.notes)),
        reviews=tuple(
            structs.replace(review, name=f"{names[target]}: {review.name}")
            for target, plan in busy.items()
            for review in plan.reviews
        ),
        blocker=next(filter(None, blockers), None),
        for_others=tuple((target, names[target], plan) for target, plan in busy.items() if target != own),
    )
