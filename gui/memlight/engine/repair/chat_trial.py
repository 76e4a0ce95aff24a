"""Shows what memory plugins add to a message, by a real turn. It has side effects, so the owner starts it."""

from memlight.api.chats import AgentAnswer
from memlight.engine.agent.connection import runtime_for
from memlight.engine.agent.recipients import where_words_go
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.agent_question import LONGEST, as_question
from memlight.engine.check.runner import check
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.apply.performer import Performer
from memlight.engine.repair.plan.trust_steps import with_helper
from memlight.engine.repair.preparation import new_planner
from memlight.engine.text.keys import masked
from memlight.engine.trace.stores import closest_in_store
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.steps import RuntimeStep
from memlight.model.visible import visible
from memlight.model.vocabulary import Action, Depth
from memlight.model.work import Job, Refused


def is_needed(snapshot: AgentSnapshot) -> bool:
    """Whether only a real turn can show what a chat gets."""
    agent = snapshot.agent
    return bool(agent.other_memory_plugin and agent.release.traits.incognito and not agent.other_runtime)


def price(snapshot: AgentSnapshot) -> tuple[str, ...]:
    if not snapshot.gateway_running:
        raise Refused(_("This agent’s memory plugin can only be tried while OpenClaw is running."))
    what = _(
        "Your question goes into a real new chat, and you see what the memory plugin adds to it. "
        "The agent’s model is not called: "
        "for a few seconds, a helper on this computer joins OpenClaw’s models."
    )
    effects = _(
        "This leaves traces. The plugin may keep your question as a memory, and OpenClaw keeps an archived "
        "copy of the chat."
    )
    return what, effects, *filter(None, [where_words_go(snapshot)])


def try_chat(snapshot: AgentSnapshot, question: str, job: Job) -> AgentAnswer:
    services, target, question = snapshot.services, snapshot.target, as_question(question)
    price(snapshot)
    steps = with_helper(new_planner(services, check(services, target, Depth.FILES, job), Choices()), [])
    performer, added = Performer(services, target), list[str]()

    def perform(step: RuntimeStep, job: Job) -> None:
        performer(step, job)
        if step is once_helper_is_in:
            job.step(_("Asking a new chat"))
            with runtime_for(AgentSnapshot(services, target), job) as runtime:
                added.append(runtime.try_chat(question, job))

    once_helper_is_in = steps[len(steps) // 2 - 1]
    executor = Executor(snapshot.kept, perform)
    # Through the journal, so that the helper leaves the settings even after a crash.
    with executor.exclusive():
        performer.validate(steps, job)
        executor.apply(Action.ALLOW_PLUGIN, steps, job)
    how = _("This is what was added to your question on its way to the model. Other words may bring up more.")
    if not added[0] and (plugin := plugins.editable_store(snapshot.agent)):
        closest = attempt(closest_in_store, snapshot, plugin, question, job)
        if isinstance(closest, CheckUnavailable):
            how = _("Its own search fails too. {why}", why=closest.explanation)
    shown = visible(masked(added[0])[:LONGEST]) or _("The plugin added nothing.")
    return AgentAnswer(question, shown, how)
