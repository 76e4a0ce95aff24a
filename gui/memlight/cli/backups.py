"""`memlight backup` and `memlight restore`."""

import json
from argparse import Namespace
from collections.abc import Sequence

from msgspec import structs

from memlight.api.agents import FindAgent, ListAgents, ProfileEntry
from memlight.api.repairs import BeginRepair
from memlight.cli.output import lines, say, tell
from memlight.cli.repairs import RepairRun, preview_and_apply
from memlight.cli.terminal import Terminal
from memlight.desk.backups.archive import ArchivedAgent
from memlight.desk.backups.maker import BackupSource, gather, left_out, make_backup, sources_of
from memlight.desk.backups.restoring import Destination, is_from, match_agents, send, verified
from memlight.desk.backups.schedule import note_backup
from memlight.desk.machines.machine import added_machines
from memlight.files.notices import Notices
from memlight.model.language import _, listed
from memlight.model.plan import Choices
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Depth, Outcome, worst_outcome
from memlight.model.work import Refused


def _all_agents(terminal: Terminal) -> tuple[list[BackupSource], list[str]]:
    """Those of this computer and of every added machine, and a sentence for each machine out of reach."""
    machines = added_machines(told := Notices()).load().machines
    pointers = {machine.instead_of for machine in machines}
    sources, gaps = sources_of(terminal.client, terminal.ask(ListAgents()), "", pointers)
    for machine in machines:
        try:
            client = terminal.connect(machine)
            theirs, unknown = sources_of(client, client.call(ListAgents(), terminal.job), machine.name)
        except Refused as cause:
            theirs, unknown = [], [left_out(machine.name, cause)]
        sources, gaps = sources + theirs, gaps + unknown
    return sources, [*gaps, *told.take()]


def _named_agents(terminal: Terminal, options: Namespace) -> list[BackupSource]:
    machine = terminal.machine.name if terminal.machine else ""
    sources = sources_of(terminal.client, terminal.ask(ListAgents()), machine)[0]
    if options.profile or options.agent:
        named = terminal.target(options)
        sources = [x for x in sources if x.target.state_dir == named.state_dir]
        if options.agent and not (sources := [x for x in sources if x.target.agent == named.agent]):
            raise Refused(_("There is no agent “{name}”.", name=options.agent))
    return sources


def run_backup(terminal: Terminal, options: Namespace) -> int:
    is_all = not (options.profile or options.agent or terminal.machine)
    sources, gaps = _all_agents(terminal) if is_all else (_named_agents(terminal, options), [])
    gathered = gather(sources, gaps, terminal.job, seeks_secrets=True)
    tell(lines(*gathered.warnings))
    made = make_backup(options.file, gathered, terminal.job)
    if is_all:
        note_backup(made)
    say(lines(made.sentence, *made.gaps[len(gathered.gaps) :], *made.notices))
    return 1 if made.gaps else 0


def _chosen(
    agents: Sequence[ArchivedAgent], profile: ProfileEntry, machine: str, options: Namespace
) -> list[tuple[ArchivedAgent, Destination]]:
    known = _("The backup has: {names}.", names=listed((x.folder.partition("/")[2] for x in agents), 20))
    if options.source:
        agents = [x for x in agents if options.source in (x.folder.partition("/")[2], x.about.title)][:1]
    elif (own := [x for x in agents if is_from(x, (machine, profile.name))]) and own != list(agents):
        others = listed(
            f"{x.about.title} (--from {x.folder.partition('/')[2]})" for x in agents if x not in own
        )
        tell(one_line(_("These are of another profile or machine, and are left out: {names}.", names=others)))
        agents = own
    matches = match_agents(agents, here := profile.agents, (machine, profile.name))
    if options.agent:
        if not (entry := next((x for x in here if x.target.agent == options.agent.lower()), None)):
            raise Refused(_("There is no agent “{name}”.", name=options.agent))
        agents = (
            agents if len(agents) == 1 else [x for x in agents if matches[x.folder].id == entry.target.agent]
        )
        matches = {x.folder: Destination(entry.target.agent, entry.name) for x in agents}
    if not agents:
        raise Refused(_("Name one agent of the backup with --from. {known}", known=known))
    if options.choose and len(agents) > 1:
        raise Refused(_("--choose is for one agent, so name one with --from. {known}", known=known))
    return [(agent, matches[agent.folder]) for agent in agents]


def _repair(
    terminal: Terminal, options: Namespace, target: Target, action: Action, choices: Choices
) -> RepairRun:
    terminal.announce(target, Depth.RUNTIME, action)
    start = terminal.ask(BeginRepair(target, action, choices=choices))
    if start.refusal:
        tell(one_line(start.refusal))
        return RepairRun(action, Outcome.PREVIEW, start.before, None, 0 if start.has_nothing_to_do else 3)
    if options.yes and start.preview and start.preview.blocker and not options.choose:
        # Only shown, so that the agents after it are still restored.
        run = preview_and_apply(terminal, Namespace(**vars(options) | {"yes": False}), start, choices, [])
        return structs.replace(run, exit_code=3)
    return preview_and_apply(terminal, options, start, choices, options.choose if choices.upload else [])


def run_restore(terminal: Terminal, options: Namespace) -> int:
    manifest, first, show = (
        verified(options.file, terminal.job),
        terminal.target(options),
        tell if options.json else say,
    )
    profile = next(x for x in terminal.ask(ListAgents()).profiles if x.state_dir == first.state_dir)
    chosen, runs = (
        _chosen(manifest.agents, profile, terminal.machine.name if terminal.machine else "", options),
        list[tuple[str, RepairRun]](),
    )
    for agent, to in chosen:
        message = _("{agent} becomes the new agent {id}.") if to.is_new else _("{agent} goes to {name}.")
        show(one_line(message.format(agent=agent.about.title, id=to.id, name=to.name)))
    adding = None
    if new := tuple((to.id, to.name) for _agent, to in chosen if to.is_new):
        adding = _repair(terminal, options, first, Action.ADD_AGENTS, Choices(new_agents=new))
    for agent, to in chosen:
        if not to.is_new or (adding and adding.after):
            target = terminal.ask(FindAgent(str(first.state_dir), to.id))
            choices = Choices(upload=send(terminal.client, options.file, agent, terminal.job))
            show(lines("", f"{to.name}:"))
            runs.append((to.id, _repair(terminal, options, target, Action.RESTORE_BACKUP, choices)))
    every = [*(run for _id, run in runs), *filter(None, [adding])]
    if options.json:
        made = [run.outcome for run in every if run.outcome is not Outcome.PREVIEW]
        agents = [{"agent": agent_id, **run.as_json(terminal)} for agent_id, run in runs]
        whole = {"outcome": worst_outcome(made or [Outcome.PREVIEW]), "agents": agents}
        say(json.dumps(every[0].as_json(terminal) | whole, indent=2))
    codes = {run.exit_code for run in every}
    return 2 if 2 in codes else max(codes)
