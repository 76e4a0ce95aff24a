"""The repairs for a missing, aliased or unreadable MEMORY.md."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers.file import all_vanished, misnamed_copies
from memlight.engine.check.layers.index import garbled_notes
from memlight.engine.ledger.ledger import Ledger, LedgerUnavailable
from memlight.engine.ledger.losses import LossDetector
from memlight.engine.openclaw.disk import FileKind, content_hash
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.git_history import committed
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.repair.actions.restore import bring_back, restore_lost, settle
from memlight.engine.repair.plan.files import NEW_FILE_MODE, content_of, settled
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.encoding import CODECS, beyond_ascii, decode, is_plain_utf8, likely_codecs
from memlight.engine.text.lines import line_ranges
from memlight.files.paths import is_absent, is_file, real
from memlight.model.clock import owner_time
from memlight.model.language import _
from memlight.model.plan import Option
from memlight.model.steps import ChangeFile, MoveAside, Regular
from memlight.model.visible import one_line
from memlight.model.vocabulary import Layer, Light, State
from memlight.model.work import Refused

_EMPTY = b"# Memory\n"
_SAMPLE_CHARS = 60


def create_memory(planner: Planner) -> str:
    if planner.snapshot.memory.kind is not FileKind.ABSENT:
        raise Refused(_("MEMORY.md is there already."))
    planner.write(_("Create MEMORY.md."), planner.workspace / MEMORY, _EMPTY)
    with suppress(LedgerUnavailable):
        settle(planner, [loss for loss in LossDetector(planner.snapshot).losses() if loss.paths == (MEMORY,)])
    return _("The agent gets an empty MEMORY.md to write to.")


def declare_no_memory(planner: Planner) -> str:
    label = _("Remember that this agent has no MEMORY.md.")
    planner.prefer(label, structs.replace(planner.snapshot.preferences, no_memory=True))
    return _("Nothing changes for the agent. Memlight only takes note.")


def _copies(snapshot: AgentSnapshot, gone: Sequence[str]) -> Iterator[tuple[Option, Callable[[], bytes]]]:
    """Each copy of MEMORY.md, with the way to read it."""
    for name in misnamed_copies(snapshot):
        option = Option(f"file:{name}", name, _("A file in the agent’s folder"))
        yield option, partial(lambda name: decode(content_of(snapshot.workspace / name)).encode(), name)
    for copy in Ledger(snapshot.kept).whole_copies(MEMORY):
        if copy.at and copy.content != snapshot.memory.content:
            label = _("The version of {time:%Y-%m-%d %H:%M}", time=owner_time(copy.at))
            size = _("{size:,} bytes", size=len(copy.content))
            yield (
                Option(f"version:{content_hash(copy.content)[:32]}", label, size),
                partial(bytes, copy.content),
            )
    if MEMORY in gone:
        option = Option("index:", _("The copy in the search index"), _("Blank lines may differ."))
        yield option, lambda: indexed_text(snapshot.agent, MEMORY).encode()
    for _path, at, content in islice(committed(snapshot.workspace, MEMORY.__eq__), 1):
        yield (
            Option("git:", _("The latest copy in the git history"), f"{owner_time(at):%Y-%m-%d %H:%M}"),
            partial(bytes, content),
        )


def _restore_notes(planner: Planner, gone: Sequence[str]) -> None:
    """Restores the notes that vanished together with MEMORY.md."""
    detector = LossDetector(planner.snapshot)
    for part in detector.parts(detector.losses()):
        if part.path != MEMORY and is_absent(planner.workspace / part.path):
            bring_back(planner, part)
    for name in gone if gone and all_vanished(planner.snapshot) else ():
        if name != MEMORY and not name.startswith("../") and not planner.planned(planner.workspace / name):
            label = _("Bring back {name} from the search index.", name=name)
            planner.write(label, planner.workspace / name, indexed_text(planner.agent, name).encode())


def restore_memory(planner: Planner) -> str:
    snapshot = planner.snapshot
    path = planner.workspace / MEMORY
    finding = planner.before.diagnosis[Layer.FILE]
    if finding.light is not Light.FAIL or finding.state is State.MEMORY_LOST:
        return restore_lost(planner)
    gone = attempt_or((), lambda: snapshot.drift.removed)
    if not (copies := {option.key: (option, read) for option, read in _copies(snapshot, gone)}):
        raise Refused(_("Memlight knows of no copy of MEMORY.md."))
    chosen = planner.pick_one(_("Which copy?"), [option for option, _read in copies.values()])
    (source, _colon, name), content = chosen.partition(":"), copies[chosen][1]()
    if source == "file":
        planner.write(_("Remove the misnamed {name}.", name=name), planner.workspace / name, None)
    elif source == "git":
        planner.needs_review.add(MEMORY)
    planner.write(_("Write MEMORY.md."), path, content)
    if snapshot.memory.kind is FileKind.ABSENT:
        # Where the disk ignores case, the misnamed file would otherwise pass for it.
        planner.expect(
            ChangeFile(_("Write MEMORY.md."), settled(path), None, Regular(content, NEW_FILE_MODE))
        )
    planner.restores_from_index = True
    _restore_notes(planner, gone)
    return _("MEMORY.md comes back under the one name that OpenClaw loads.")


def replace_alias(planner: Planner) -> str:
    memory = planner.snapshot.memory
    if memory.kind in (FileKind.FOLDER, FileKind.SPECIAL):
        path, aside = settled(memory.path), planner.free_name("MEMORY (set aside)")
        planner.steps.append(MoveAside(_("Rename it to “{name}”.", name=aside), path, path.with_name(aside)))
        planner.expect(ChangeFile(_("Create MEMORY.md."), path, None, Regular(_EMPTY, NEW_FILE_MODE)))
        planner.sync = True
        return _("What is there now is set aside, and an empty MEMORY.md takes its place.")
    original = real(memory.path)
    if not is_file(original):
        planner.write(_("Put an empty MEMORY.md in its place."), memory.path, _EMPTY)
        return _(
            "The link leads to no file. If {path} is only out of reach, bring it back instead.", path=original
        )
    content = content_of(original) if memory.kind is FileKind.SYMLINK else planner.content(memory.path)
    planner.write(
        _("Put a regular copy in its place."), memory.path, content, mode=original.stat().st_mode & 0o777
    )
    planner.notes.append(_("The other file stays as it is. Later edits to it no longer reach the agent."))
    return _("MEMORY.md becomes a file of its own, with the same text.")


def _sample(text: str, raw: bytes) -> str:
    """The first words that another encoding would spell differently."""
    pairs = zip(text, raw.decode(errors="replace"), strict=False)
    first = next((at for at, (new, now) in enumerate(pairs) if new != now and not new.isascii()), 0)
    start = max(text.rfind("\n", 0, first) + 1, first - _SAMPLE_CHARS // 2)
    return one_line(text[start : start + _SAMPLE_CHARS].partition("\n")[0].strip())


def _chosen_codec(planner: Planner, raw: bytes) -> str | None:
    """Encodings that give the same words are offered once, under the likeliest name or the one asked for."""
    likely = [] if is_plain_utf8(raw) else likely_codecs(raw)
    if likely and not likely[0].startswith("utf") and beyond_ascii(raw).whole:
        likely.append("utf-8")  # the odd bytes may be damage, and no letters at all
    options: dict[int, Option] = {}
    for codec in likely:
        with suppress(Refused):
            text = decode(raw, codec)
            if hash(text) not in options or codec == planner.choices.one:
                options[hash(text)] = Option(codec, CODECS.get(codec, codec), _sample(text, raw))
    return planner.pick_one(_("Which one reads correctly?"), list(options.values())) if options else None


def _garbled_file(planner: Planner) -> str:
    """MEMORY.md comes first. Notes go one at a time, since each may have an encoding of its own."""
    snapshot, traced = planner.snapshot, planner.traced
    if planner.before.diagnosis[Layer.FILE].state is State.UNREADABLE_TEXT or not snapshot.notes.garbled:
        return snapshot.memory.path.name
    refusal = None
    for name in filter(snapshot.notes.garbled.get, [traced.path] if traced else garbled_notes(snapshot)):
        try:
            decode(content_of(planner.workspace / name))
            return name
        except Refused as cause:
            refusal = refusal or Refused(f"{name}: {cause}")
    raise refusal or Refused(_("No file needs converting."))


def convert_text(planner: Planner) -> str:
    name = _garbled_file(planner)
    path = planner.workspace / name
    raw = planner.content(path) or b""
    if codec := _chosen_codec(planner, raw):
        whole, broken = beyond_ascii(raw)
        if codec.startswith("utf-8"):
            message = _(
                "It is UTF-8, with broken characters that become “\ufffd”. To keep them, retype them in a "
                "text editor instead. Lines: {lines}."
            )
        elif whole and not codec.startswith("utf"):
            message = _(
                "Part of it is UTF-8, and stays as it is. The rest is read as {encoding}. "
                "Check that the words look right in the preview. Lines: {lines}."
            )
        else:
            message = _("It is read as {encoding}. Check that the words look right in the preview.")
        planner.notes.append(message.format(encoding=CODECS.get(codec, codec), lines=line_ranges(broken)))
    planner.write(_("Save {name} as UTF-8.", name=name), path, decode(raw, codec).encode())
    return _("The agent will get the same words of {name}, undamaged.", name=name)
