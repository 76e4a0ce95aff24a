"""For the few tests of what never leaves the engine: snapshots, observations and a plan's steps."""

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check import runner
from memlight.engine.ledger.lost_text import lost_texts
from memlight.engine.repair import preparation
from memlight.engine.trace import tracer
from memlight.engine.trace.finder import Finder
from memlight.model.plan import Choices
from memlight.model.vocabulary import Depth
from memlight.model.work import Job


def report_of(agent, depth=Depth.RUNTIME):
    return runner.check(agent.services, agent.target, depth, Job())


def plan_of(agent, action, depth=None, *extra, **choices):
    """The evidence before, and the plan."""
    before = preparation.gather_before(
        agent.services, agent.target, action, Job(), depth or preparation.depth_for(action), *extra
    )
    return before, preparation.plan(agent.services, before, action, Choices(**choices))


def snapshot_of(agent):
    return AgentSnapshot(agent.services, agent.target)


def trace_of(agent, words, depth=Depth.FILES):
    """Of the best match, or of words that are in no file."""
    finder = Finder(agent.services, agent.target)
    if best := finder.matches(words, 1):
        return tracer.trace_each(agent.services, agent.target, words, best, depth, Job(), finder)[0]
    return tracer.nowhere(report_of(agent, Depth.FILES), finder, lost_texts(finder.snapshot(), words))


def plan_for_trace(agent, found, depth=None):
    """The evidence before, and the plan, of the repair that a trace offers first."""
    return plan_of(agent, found.actions[0], depth, found.extra)
