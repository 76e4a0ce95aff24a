"""Writes docs/reference/states.md from the catalogue: `python -m tools.lights_page`."""

from collections.abc import Iterator
from pathlib import Path

from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, REASONS, STATES

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "states.md"
_INTRODUCTION = """# The lights and their repairs

<!-- Made from the catalogue by `python -m tools.lights_page`. -->

The layers are judged in this order. The verdict is the state of the first one that fails; if none fails, of
the first that is unknown; otherwise `VERIFIED`. Only the first failure offers a repair. A light is predicted
from the files or confirmed by OpenClaw ([Checks](checks.md)); where they disagree, OpenClaw counts."""


def _lines() -> Iterator[str]:
    yield _INTRODUCTION
    for number, (layer, entry) in enumerate(LAYERS.items(), 1):
        yield f"\n## {number}. {entry.title}\n\n{entry.question}\n"
        yield "| State | Light | What it means | What to do | Repaired when |\n|---|---|---|---|---|"
        for state, about in STATES.items():
            if about.layer is layer:
                remedy = ", ".join(f"`{action}`" for action in about.actions) or about.advice or "–"
                meaning = f"{about.title}. {about.impact}"
                yield f"| `{state}` | {LIGHTS[about.light]} | {meaning} | {remedy} | {about.verification} |"
    yield "\n## Repairs\n\n| Id | Button | What it does |\n|---|---|---|"
    yield from (f"| `{action}` | {each.title} | {each.explanation} |" for action, each in ACTIONS.items())
    yield "\n## Why a light is unknown\n\n| Reason | Meaning | Next safe test |\n|---|---|---|"
    yield from (f"| `{reason}` | {each.why} | {each.next_test} |" for reason, each in REASONS.items())


def render() -> str:
    return "\n".join(_lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
