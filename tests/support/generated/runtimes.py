"""Seeded ways to choose a model. Every one of them ends at the stand-in provider or the stand-in `claude`."""

from tests.support.openclaw.runtimes import CLAUDE_MODEL, runtime

_CLAUDE, _BUILT_IN = runtime("claude-cli"), runtime("openclaw")
_SONNET, _HAIKU = "anthropic/claude-sonnet-5", "anthropic/claude-haiku-4-5"


def providers(standin):
    """OpenAI and Anthropic on the stand-in's endpoint. They are the same in each batch."""
    (model,) = standin["models"]

    def serving(*models):
        return standin | {"models": [model | {"id": name, "name": name} | more for name, more in models]}

    return {
        "openai": serving(("gpt-6-astra", {})),
        "anthropic": serving(("claude-opus-5", {}), ("claude-sonnet-5", _CLAUDE), ("claude-haiku-4-5", {})),
    }


def shared_models(random):
    return {
        "standin/m": {"alias": "Quick"},
        CLAUDE_MODEL: {"alias": "Big"} | random.choice(({}, _CLAUDE, _CLAUDE)),
        "anthropic/*": random.choice(({}, {}, _CLAUDE, _BUILT_IN)),
    }


def own_choice(random):
    if random.random() < 0.55:
        return {}
    return random.choice(
        (
            {"model": "quick"},
            {"model": "m"},
            {"model": {"fallbacks": []}},
            {"model": "openai/gpt-6-astra"},
            {"model": "BIG"},
            {"model": {"primary": CLAUDE_MODEL}},
            {"model": CLAUDE_MODEL, "models": {CLAUDE_MODEL: _CLAUDE}},
            {"model": CLAUDE_MODEL, "models": {CLAUDE_MODEL: _BUILT_IN}},
            {"model": CLAUDE_MODEL, "models": {"anthropic/*": _BUILT_IN}},
            {"model": _SONNET},
            {"model": _SONNET, "models": {"anthropic/*": _BUILT_IN}},
            {"model": _HAIKU},
            {"model": "small", "models": {_HAIKU: {"alias": "Small"} | _CLAUDE}},
        )
    )
