"""How many results the agent gets from a search, and a wider search that shows what lies beyond them."""

from memlight.model.work import Job
from memlight.openclaw.agent import Agent
from memlight.openclaw.answers import Found, read_search
from memlight.openclaw.overlay import Overlay
from memlight.openclaw.runtime import Runtime
from memlight.openclaw.via_gateway import ViaGateway

WIDEST = 50  # the most that a gateway returns
_USUAL_RESULTS = 6


def as_the_agent_gets(agent: Agent, found: Found) -> Found:
    """A gateway gives its operator 20 results, which is more than the agent's own tool does."""
    chosen = agent.search_setting("query", "maxResults")
    limit = chosen if isinstance(chosen, int) and chosen > 0 else _USUAL_RESULTS
    return Found(found.hits[:limit], found.keyword_only)


def search_widely(runtime: Runtime, query: str, job: Job) -> Found:
    """With no lowest score. Neither route counts as a recall."""
    agent = runtime.agent
    if isinstance(runtime, ViaGateway):
        wide = {"minScore": 0, "maxResults": WIDEST}
        return read_search(runtime._gateway.call(job, "memory.search", agentId=agent.id, query=query, **wide))
    options = (f"--agent={agent.id}", f"--query={query}", "--min-score=0", f"--max-results={WIDEST}")
    with runtime.command_line.using(Overlay(agent).pinned().values) as env:
        return read_search(runtime.command_line.ask(job, "memory", "search", *options, env=env))
