"""Seeded set-ups that grow from an onboarded home, and the comparison of a prediction with a prompt."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

from memlight.model.vocabulary import Layer
from tests.support.generated import channels, runtimes
from tests.support.homes import merge, write

BATCH = 8  # set-ups that share one config, and so one reload of the gateway
_SCRIPTS = (
    ("ferry", "invoice", "studio", "Tuesday", "ribbon"),
    ("😀😀", "🧭🦞🧭", "𠀋𠀋𠀋", "👩‍👩‍👧"),
    ("스튜디오", "请勿发布", "記憶", "😀"),
    ("café", "cafe\u0301", "“quoted”", "a\u00a0b", "tab\there"),
)
_RULES = (
    "must",
    "never",
    "do not",
    "test",
    "commit",
    "禁止",
    "必須",
    "🔴",
    "mustard",
    "  spaced  ",
    "AGENTS.md",
)
_STARTS = ("", "", "", "- ", "- ", "## ", "1. ", "  * ")
_ENDINGS = ("", "\n", "\n\n \t\n", "\u3000\ufeff\n", "\x1c", "\x85\n")
_LABELS = (" <!-- project: atlas -->", " <!--PROJECT : a; b-->", " <!-- project: ", " <!-- importance: 9 -->")
_LONGEST_WRITE = 250_000  # OpenClaw drops a tool call that is much longer
_HISTORIES = {
    (): "fine",
    ("agent",): "fine",
    ("person", "agent", "agent"): "fine",
    ("agent", "person"): "at_risk",
    ("agent", "person", "agent"): "untrusted",
    ("agent", "person", "agent", "person"): "untrusted",
}
_MARKER = re.compile(r"\[\.\.\.truncated, read MEMORY\.md.*\n…\(truncated .*\)…|\[…truncated [\d+/]+\]")


@dataclass
class Setup:
    name: str
    workspace: Path
    # Who writes to a file before the check, in order, and the trust that this should leave.
    written: str
    writers: tuple[str, ...]
    trust: str


def length(text):
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _document(random, tag, size, more_words=(), labels=False):
    """Every line has a tag of its own, at both ends."""
    words = (*random.choice(_SCRIPTS), *more_words)
    line_end = random.choice(("\n", "\n", "\r\n"))
    text = "\ufeff" * (random.random() < 0.15)
    for number in range(size):
        count = random.choice((1, 4, 8, 8, 16, 60))
        text += f"{random.choice(_STARTS)}{tag}{number}( {' '.join(random.choices(words, k=count))} ){number}"
        text += random.choice(_LABELS) * (labels and random.random() < 0.08)
        text += line_end * random.choice((1, 1, 1, 1, 2, 4))
        text += f"```{line_end}" * (bool(more_words) and random.random() < 0.05)
        if length(text) >= size:
            break
    return text.rstrip("\r\n") + random.choice(_ENDINGS)


def _place(random, path, text):
    (form,) = random.choices(
        ("plain", "absent", "empty", "symlink", "hard link", "folder", "lower case"),
        (50, 1 if path.name == "MEMORY.md" else 14, 1, 1.5, 1.5, 0.5, 0.5),
    )
    if form in ("plain", "empty"):
        write(path, text * (form == "plain"))
    elif form == "lower case":
        write(path.with_name(path.name.lower()), text)
    elif form == "folder":
        path.mkdir()
    elif form != "absent":
        original = write(path.parent / random.choice(("vault", "../vault")) / os.urandom(6).hex(), text)
        (path.symlink_to if form == "symlink" else path.hardlink_to)(original)


def fill_workspace(random, workspace, budget, templates):
    """Each file is as onboarding wrote it, has grown from that, or has been replaced."""
    workspace.mkdir(parents=True)
    untouched = random.choice((0.1, 0.3, 1))
    for name in ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP"):
        path, template = workspace / f"{name}.md", templates.get(f"{name}.md", "")
        size = int(budget * random.choice((0.01, 0.05, 0.3, 0.9, 1.6, *[2.5] * 3 * (name == "AGENTS"))))
        if name == "BOOTSTRAP" and random.random() < 0.7:
            continue
        if random.random() >= untouched:
            _place(random, path, random.choice(("", template)) + _document(random, name, size + 1, _RULES))
        elif template:
            write(path, template)
    size = int(budget * random.choice((0.05, 0.5, 0.95, 1, 1.05, 1.5, 3)))
    _place(random, workspace / "MEMORY.md", _document(random, "m", size + 1, labels=random.random() < 0.25))


def _budgets(random):
    per_file = random.choice((None, None, random.randint(64, 400), random.randint(400, 30_000), 12_000))
    total = random.choice((None, None, int((per_file or 20_000) * random.uniform(0.8, 4))))
    settings = {"bootstrapMaxChars": per_file, "bootstrapTotalMaxChars": total}
    return {key: value for key, value in settings.items() if value}


def _maybe_included(random, home, name, settings):
    """The same settings: as they are, from a JSON5 file, or overruling what two files say."""
    form = random.choice(("inline", "inline", "file", "files"))
    if form == "inline":
        return settings

    def file(suffix, values):
        body = "".join(f"  {key}: {json.dumps(value)}, /* why */\n" for key, value in values.items())
        text = f"// {name}\n{{\n{body}}}\n".replace("\n", random.choice(("\n", "\r\n")))
        write(home.state / "parts" / f"{name}{suffix}.json5", random.choice(("", "\ufeff")) + text)
        return f"./parts/{name}{suffix}.json5"

    if form == "file":
        return {"$include": file("", settings)}
    overruled = {key: 77 for key in settings if key.startswith("bootstrap")}
    own = {key: value for key, value in settings.items() if random.random() < 0.5}
    rest = {
        key: 99 if key in own else value
        for key, value in settings.items()
        if key in overruled or key not in own
    }
    return {"$include": [file("-a", overruled), file("-b", rest)], **own}


def _workspace(random, home, name, under):
    """The setting, and the folder that it means."""
    forms = (
        (None, under / name if under else home.state / f"workspace-{name}"),
        (f"~/made/{name}", home.folder / "made" / name),
        (f"made/../made/{name}/", home.folder / "made" / name),
        (f"${{HOME}}/made/{name}", home.folder / "made" / name),
        (f"~/made/${{LANG}}-{name}", home.folder / "made" / f"{home.env['LANG']}-{name}"),
        (f"~/made/$${{HOME}}-{name}", home.folder / "made" / f"${{HOME}}-{name}"),
        (f"~/made/${{NOT_SET}}{name}", home.folder / "made" / f"${{NOT_SET}}{name}"),
        (f" {home.folder}/made/Ann’s 🦞 '{name}' ", home.folder / "made" / f"Ann’s 🦞 '{name}'"),
    )
    setting, folder = random.choice(forms)
    if random.random() < 0.15:
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.symlink_to(home.folder / "linked" / name)
        folder = home.folder / "linked" / name
    return setting, folder


def _with_history(random, name, workspace):
    written = random.choice(("MEMORY.md", "MEMORY.md", "MEMORY.md", "USER.md"))
    (writers,) = random.choices(list(_HISTORIES), (10, 1, 0.5, 2, 2, 1))
    path = workspace / written
    plain = not path.is_symlink() and path.is_file() and path.stat().st_nlink == 1
    if not plain or len(json.dumps(path.read_bytes().decode())) > _LONGEST_WRITE:
        writers = ()
    return Setup(name, workspace, written, writers, _HISTORIES[writers])


def build(home, batch):
    """Adds one batch of agents to the home's config, and returns their set-ups in order."""
    random = Random(f"batch {batch}")
    defaults = _budgets(random) | random.choice(({}, {}, {"workspace": f"~/shared{batch}"}))
    defaults |= random.choices(({}, {"contextInjection": "never"}), (12, 1))[0]
    under = home.folder / f"shared{batch}" if "workspace" in defaults else None
    onboarded = home.config["agents"]["defaults"].pop("workspace", None)
    if onboarded and not under and batch % 2:
        defaults["workspace"], under = onboarded, Path(onboarded)
    entries, setups = {}, []
    for number in range(batch * BATCH, (batch + 1) * BATCH):
        name = f"setup{number}"
        setting, folder = _workspace(random, home, name, under)
        own = _budgets(random) | {"memory": {"search": {"enabled": False}}}
        own |= runtimes.own_choice(random)
        own |= {"workspace": setting} if setting else {}
        if random.random() < (0.7 if "contextInjection" in defaults else 0.15):
            own["contextInjection"] = random.choice(("always", "always", "continuation-skip", "never"))
        fill_workspace(random, folder, (defaults | own).get("bootstrapMaxChars", 20_000), home.templates)
        setups.append(_with_history(random, name, folder))
        entries[name] = _maybe_included(random, home, name, own)
    shared = _maybe_included(random, home, f"defaults{batch}", defaults)
    # Beside an include, since the list of models that onboarding wrote would overrule one inside it.
    shared |= {"models": runtimes.shared_models(random)}
    providers = runtimes.providers(home.config["models"]["providers"]["standin"])
    merge(
        home.config, {"agents": {"defaults": shared, "entries": entries}, "models": {"providers": providers}}
    )
    home.configure(channels.channels_and_bindings(random, list(entries)))
    return setups


def _units(text, start, end):
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", "surrogatepass")


def _tidied(text):
    """After counting, OpenClaw unifies the line ends and drops the spaces before them."""
    return re.sub(r"[ \t]+$", "", re.sub("\r\n?", "\n", text), flags=re.M)


def contradiction(report, prompt, injected):
    """How a `files` report differs from the prompt, and from OpenClaw's own count. None when it does not."""
    snapshot, facts = report.snapshot, report.diagnosis[Layer.BOOTSTRAP].facts
    _before, heading, section = prompt.partition(f"## {snapshot.workspace}/MEMORY.md\n")
    if not report.cut_map or not facts["injectedChars"]:
        return "memory text arrived" if re.search(r"\bm\d+\( ", prompt) else None
    if not heading:
        return "the prompt has no MEMORY.md from the predicted folder"
    if injected != facts["injectedChars"]:
        return f"{injected} characters were injected, not {facts['injectedChars']}"

    text, lost = report.cut_map.text, report.cut_map.lost_lines
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip("\r \t\u3000\ufeff")
        if re.search(r"m\d+\( ", line) and (line in section) == (number in lost):
            return f"line {number} {'arrived' if number in lost else 'is missing'}"
    if snapshot.startup.filtered_lines:
        return None

    kept = snapshot.startup.memory.cut
    head, tail = _units(text, 0, kept.head), _units(text, kept.raw - kept.tail, kept.raw)
    marker = "" if kept.whole else "".join(_MARKER.findall(section)[:1])
    gap = "\n\n" * ("\n" in marker)
    expected = head + gap + marker + gap + tail
    sent = _tidied(re.sub("\n{3,}", "\n\n", expected))
    if length(expected) != injected or not _tidied(section).startswith(sent + "\n"):
        return f"the prompt does not hold the first {kept.head} and the last {kept.tail} characters"
    return None
