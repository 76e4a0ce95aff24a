"""Hand-built replies, for what only a running OpenClaw would otherwise produce."""

import re
from datetime import UTC, datetime
from pathlib import Path

from memlight.api.report import Detail
from memlight.engine.check.report import Report
from memlight.engine.handlers.repairs import preview_of
from memlight.engine.handlers.reports import as_result
from memlight.model.catalogue import STATES
from memlight.model.cutmap import CutMap, Share
from memlight.model.findings import Diagnosis, Finding
from memlight.model.plan import (
    ComparedFile,
    Curation,
    FolderReview,
    Option,
    PickMany,
    Plan,
    Relation,
    Resolution,
)
from memlight.model.steps import ChangeFile, Regular, SyncIndex
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Confidence, Depth, Layer, Light, Reason, Route, State

HOSTILE = '<b>bold</b> <img src="x"> <!-- hidden --> &amp; R&D'
LONG = "# Memory\n" + "".join(f"\n## Topic {n}\n" + f"- A fact about topic {n}.\n" * 60 for n in range(18))
UNCHECKED = {Depth.FILES: (Layer.SEARCH, Layer.DECISION), Depth.RUNTIME: (Layer.DECISION,), Depth.SESSION: ()}
# A check offers these repairs together with the reason.
REPAIRED_BY = {
    Reason.SEARCH_OFF: Action.ENABLE_SEARCH,
    Reason.TOOL_DENIED: Action.ENABLE_SEARCH,
    Reason.RESTART_NEEDED: Action.RESTART_GATEWAY,
}


def report(*states, depth=Depth.FILES, unknown=None, actions=None, sentences=(), **more):
    """Healthy as far as `depth` reaches, apart from `states` and the `unknown` layers' reasons."""
    now = datetime.now(UTC)
    seen = Confidence.FILES if depth is Depth.FILES else Confidence.RUNTIME
    findings = {layer: Finding(layer, Light.PASS, State.OK, seen, now) for layer in Layer}
    for layer, reason in (dict.fromkeys(UNCHECKED[depth], Reason.NOT_CHECKED) | (unknown or {})).items():
        findings[layer] = Finding(layer, Light.UNKNOWN, State.UNKNOWN, seen, now, reason)
    details = dict.fromkeys(Layer, Detail(sentences))
    for state in states:
        entry = STATES[state]
        reason = findings[entry.layer].reason if entry.light is Light.UNKNOWN else None
        findings[entry.layer] = Finding(entry.layer, entry.light, state, seen, now, reason)
    if states:
        details[STATES[states[0]].layer] = Detail(sentences, actions=STATES[states[0]].actions)
    details |= {layer: Detail(sentences, actions=offered) for layer, offered in (actions or {}).items()}
    route = None if depth is Depth.FILES else Route.GATEWAY
    diagnosis = Diagnosis(tuple(findings.values()), depth, now, route=route)
    return as_result(
        Report(target=Target(Path("/state"), "main"), diagnosis=diagnosis, details=details, **more)
    )


def plan(*forms, action=Action.CURATE_MEMORY, label="Shorten MEMORY.md", **more):
    old, new = Regular(b"# Memory\nold line\n", 0o644), Regular(b"# Memory\nnew line\n", 0o644)
    steps = (ChangeFile(label, Path("/workspace/MEMORY.md"), old, new), SyncIndex("Update the index"))
    return preview_of(
        Plan(action=action, summary="Moves one section to a note.", steps=steps, forms=forms, **more), 1
    )


def cut_map(raw=26_000, lost=(5, 6, 8)):
    text = "# Memory\n## People\nAda runs the studio.\n## Suppliers"
    text += "\nPaper: Holm\nInk: Vey\n## Rules\nNo Sundays.\n"
    shares = (
        Share("AGENTS.md", 7_000, 7_000),
        Share("SOUL.md", 1_700, 1_700),
        Share("MEMORY.md", raw, min(raw, 20_000)),
    )
    return CutMap(text, frozenset(lost), raw, 20_000, 60_000, shares)


def curation(*chosen):
    options = (
        Option("people", "People", "2,000 characters"),
        Option("suppliers", "Suppliers", "9,000 characters"),
        Option("rules", "Rules", "Holds a tracked record", locked=True),
    )
    then = cut_map(17_000, ()) if "suppliers" in chosen else cut_map()
    lines = {"people": (2, 3), "suppliers": (4, 6), "rules": (7, 8)}
    return Curation(PickMany("Sections to move", options, frozenset(chosen)), lines, cut_map(), then)


def folder_review():
    files = (
        ComparedFile("memory/same.md", Relation.SAME, "same\n", "same\n", None),
        ComparedFile("memory/old.md", Relation.ONLY_THERE, None, "old\n", None),
        ComparedFile(
            "MEMORY.md", Relation.DIFFERENT, "# Memory\nhere\n", "# Memory\nthere\n", Resolution.KEEP_BOTH
        ),
        ComparedFile("USER.md", Relation.DIFFERENT, "a\n", "b\n", Resolution.KEEP_BOTH),
    )
    return FolderReview(Path("/state/workspace"), Path("/former/workspace"), files)


def as_page(text):
    """How a file of headings and list items reads."""
    return re.sub("(?m)^- ", "•  ", re.sub("(?m)^#+ ", "", text)).removesuffix("\n")
