"""Tool policies as people write them, made from a seed."""

import random

TOOLS = ("memory_search", "memory_get", "write")
_ENTRIES = (*TOOLS, "group:memory", "group:fs", "group:plugins", "group:openclaw", "memory_*", "memory-core")


def predicted_tools(agent):
    return set(filter(agent.services.agent(agent.target).may_use, TOOLS))


def _section(chance):
    section = {}
    if chance.random() < 0.3:
        section["profile"] = chance.choice(("minimal", "messaging", "coding", "full"))
    # OpenClaw refuses both lists in one section, and a turn in which no tool is left.
    if (which := chance.random()) < 0.5:
        section["allow" if which < 0.3 else "alsoAllow"] = ["session_status", *chance.sample(_ENTRIES, 2)]
    if chance.random() < 0.15:
        section["deny"] = [chance.choice([entry for entry in _ENTRIES if entry != "group:openclaw"])]
    return section


def generated_policy(seed):
    """The shared section and the agent's own."""
    chance, both = random.Random(seed), []
    for _scope in range(2):
        by_provider = {name: _section(chance) for name in ("standin", "standin/m") if chance.random() < 0.25}
        both.append(_section(chance) | ({"byProvider": by_provider} if by_provider else {}))
    return both
