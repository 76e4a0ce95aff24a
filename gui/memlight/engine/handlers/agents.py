"""Handles the requests about listing and watching agents, settings and practice."""

from msgspec import structs

from memlight.api.agents import (
    AgentOverview,
    ChangeSettings,
    FindAgent,
    ListAgents,
    StartPractice,
    WatchAgents,
)
from memlight.api.events import AgentChanged, Notice
from memlight.engine.agent.agent_list import add_state_dir, choose_program, choose_target, overview
from memlight.engine.agent.practice import end_practice, start_practice
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.store.journal import Journal
from memlight.engine.store.store import AgentStore
from memlight.engine.watch.watcher import Watcher
from memlight.model.target import Target
from memlight.model.work import Job, Refused


@handles(ListAgents)
def _list(state: EngineState, request: ListAgents, job: Job) -> AgentOverview:
    found = overview(state.services)
    with state.lock:
        if found.program != state.program:  # what another program said, or failed to say, no longer counts
            state.program = found.program
            state.deep.clear()
    return found


def _settle(state: EngineState, target: Target, job: Job) -> bool:
    """Clears up after a Memlight that was killed, once for each agent. True if there was anything."""
    with state.lock:
        if target in state.settled:
            return False
        state.settled.add(target)
    if not has_unfinished_work(state.services.store.agent(target)):
        return False
    from memlight.engine.repair.undo import recover

    for sentence in recover(state.services, target, job):
        state.emit(Notice(sentence))
    return True


@handles(FindAgent)
def _find(state: EngineState, request: FindAgent, job: Job) -> Target:
    chosen = choose_target(state.services, request.profile, request.agent)
    target = Target(chosen.state_dir, chosen.agent, request.session_kind, request.expected_workspace)
    _settle(state, target, job)
    return target


@handles(WatchAgents)
def _watch(state: EngineState, request: WatchAgents, job: Job) -> None:
    with state.lock:
        watcher = state.watcher or Watcher(
            state.services, (), lambda target: state.emit(AgentChanged(target))
        )
        state.watcher = watcher
        watcher.set_targets(request.targets)
        watcher.start()
    for target in request.targets:
        try:
            if _settle(state, target, job):
                state.emit(AgentChanged(target))
        except (Refused, OSError) as cause:
            state.emit(Notice(str(cause)))


@handles(ChangeSettings)
def _change(state: EngineState, request: ChangeSettings, job: Job) -> None:
    services, settings = state.services, state.services.store.settings
    if request.theme:
        settings.set(theme=request.theme)
    if request.geometry:
        settings.update_if_possible(lambda old: structs.replace(old, geometry=request.geometry))
    if request.program:
        choose_program(services, request.program)
    if request.forget_program:
        settings.set(program=None)
    if request.add_folder:
        add_state_dir(services, request.add_folder)
    if gone := request.forget_folder:
        settings.update(
            lambda old: structs.replace(
                old, state_dirs=tuple(each for each in old.state_dirs if each != gone)
            )
        )


@handles(StartPractice)
def _practise(state: EngineState, request: StartPractice, job: Job) -> None:
    (start_practice if request.begin else end_practice)(state.services)


def has_unfinished_work(kept: AgentStore) -> bool:
    left = kept.leftovers.load()
    return bool(left.canary or left.sessions) or Journal(kept).needs_recovery()
