import os
from contextlib import suppress

from msgspec import structs

from memlight.engine.check.layers.file import all_vanished, misnamed_copies
from memlight.engine.openclaw.disk import Kind
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.repair.plan.files import NEW_FILE_MODE, settled, state_of, unreadable
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.store.versions import Versions
from memlight.engine.text.encoding import CODECS, beyond_ascii, decode, is_plain_utf8, likely_codecs
from memlight.engine.text.lines import line_ranges
from memlight.engine.text.restoring import lines_of, lost_parts, put_back, statements
from memlight.engine.watch.safety_net import Loss, LossKind, loss, lost_lines, with_settled
from memlight.files.looking import is_file, read_bytes, real
from memlight.model.language import _
from memlight.model.plan import Option
from memlight.model.steps import ChangeFile, MoveAside, Regular
from memlight.model.visible import one_line
from memlight.model.work import Refused

_EMPTY = b"# Memory\n"
_SAMPLE_CHARS = 60


def _read(path: os.PathLike[str]) -> bytes:
    try:
        return read_bytes(os.fspath(path))
    except OSError as error:
        raise unreadable(path, error) from error


def create_memory(planner: Planner) -> str:
    if planner.survey.memory.kind is not Kind.ABSENT:
        raise Refused(_("MEMORY.md is there already."))
    planner.write(_("Create MEMORY.md."), planner.workspace / MEMORY, _EMPTY)
    return _("The agent gets an empty MEMORY.md to write to.")


def declare_no_memory(planner: Planner) -> str:
    label = _("Remember that this agent has no MEMORY.md.")
    planner.prefer(label, structs.replace(planner.survey.preferences, no_memory=True))
    return _("Nothing of OpenClaw’s changes.")


def _with_lost_parts(planner: Planner, lost: Loss) -> bytes:
    """MEMORY.md as it is now, with the ticked sections of the earlier version added."""
    survey, now = planner.survey, planner.text(MEMORY)
    content = Versions(survey.kept).read(lost.version_id)
    earlier = content.decode("utf-8", "replace")
    missing = lost_lines(survey, earlier)
    parts = lost_parts(earlier, missing)
    options = [
        Option(part.key, part.title, _("{count:,} characters").format(count=len(part.body))) for part in parts
    ]
    chosen = planner.pick_many(_("Which sections should come back?"), options)
    # Through the journal, so that an undo tells of the loss again.
    document = survey.kept.losses
    after = Regular(document.encode(with_settled(survey.kept, document.load(), lost)), NEW_FILE_MODE)
    label = _("Stop telling of this loss.")
    planner.steps.append(
        ChangeFile(label, settled(document.path), state_of(document.path), after, show_diff=False)
    )
    if (
        len(chosen) == len(parts)
        and missing == statements(earlier)
        and lines_of(now) <= lines_of(earlier) | {""}
    ):
        return content
    return put_back(now, (part for part in parts if part.key in chosen)).encode("utf-8", "surrogateescape")


def restore_memory(planner: Planner) -> str:
    survey, path = planner.survey, planner.workspace / MEMORY
    lost = loss(survey.services, planner.before)
    if lost and lost.kind is not LossKind.VANISHED:
        planner.write(_("Add the lost sections to MEMORY.md."), path, _with_lost_parts(planner, lost))
        return _("The ticked sections come back word for word. What was written since stays.")
    gone = attempt(lambda: survey.drift.removed)
    gone = () if isinstance(gone, Unlearned) else gone
    versions = Versions(survey.kept)
    options = [Option(f"file:{name}", name, _("A file in the workspace")) for name in misnamed_copies(survey)]
    for version in versions.list():
        label = _("The version of {time}").format(time=version.time.astimezone().strftime("%Y-%m-%d %H:%M"))
        options.append(Option(f"version:{version.id}", label, _("{size:,} bytes").format(size=version.size)))
    if MEMORY in gone:
        options.append(Option("index:", _("The copy in the search index"), _("Blank lines may differ.")))
    if not options:
        raise Refused(_("Memlight knows of no copy of MEMORY.md."))

    source, _colon, key = planner.pick_one(_("Which copy?"), options).partition(":")
    if source == "file":
        content = decode(_read(planner.workspace / key)).encode()
        planner.write(_("Remove the misnamed {name}.").format(name=key), planner.workspace / key, None)
    elif lost and key == lost.version_id:
        content = _with_lost_parts(planner, lost)
    else:
        content = versions.read(key) if source == "version" else indexed_text(planner.agent, MEMORY).encode()
    planner.write(_("Write MEMORY.md."), path, content)
    if survey.memory.kind is Kind.ABSENT:
        # Where the disk ignores case, the misnamed file would otherwise pass for it.
        planner.expect(
            ChangeFile(_("Write MEMORY.md."), settled(path), None, Regular(content, NEW_FILE_MODE))
        )
    planner.restores_from_index = True
    for name in gone if gone and all_vanished(survey) else ():
        if name != MEMORY and not name.startswith("../"):
            label = _("Bring back {name} from the search index.").format(name=name)
            planner.write(label, planner.workspace / name, indexed_text(planner.agent, name).encode())
    return _("MEMORY.md comes back under the one name that OpenClaw loads.")


def replace_alias(planner: Planner) -> str:
    memory = planner.survey.memory
    if memory.kind in (Kind.FOLDER, Kind.SPECIAL):
        path, aside = settled(memory.path), planner.free_name("MEMORY (set aside)")
        planner.steps.append(
            MoveAside(_("Rename it to “{name}”.").format(name=aside), path, path.with_name(aside))
        )
        planner.expect(ChangeFile(_("Create MEMORY.md."), path, None, Regular(_EMPTY, NEW_FILE_MODE)))
        planner.sync = True
        return _("What is there now is set aside, and an empty MEMORY.md takes its place.")
    original = real(memory.path)
    if not is_file(original):
        planner.write(_("Put an empty MEMORY.md in its place."), memory.path, _EMPTY)
        return _("The link leads to no file. If {path} is only out of reach, bring it back instead.").format(
            path=original
        )
    content = _read(original) if memory.kind is Kind.SYMLINK else planner.content(memory.path)
    planner.write(
        _("Put a regular copy in its place."), memory.path, content, mode=original.stat().st_mode & 0o777
    )
    planner.notes.append(_("The other file stays as it is. Later edits to it no longer reach the agent."))
    return _("MEMORY.md becomes a file of its own, with the same text.")


def _sample(text: str) -> str:
    """The first words that another encoding would spell differently."""
    first = next((at for at, letter in enumerate(text) if not letter.isascii()), 0)
    start = max(text.rfind("\n", 0, first) + 1, first - _SAMPLE_CHARS // 2)
    return one_line(text[start : start + _SAMPLE_CHARS].partition("\n")[0].strip())


def _chosen_codec(planner: Planner, raw: bytes) -> str | None:
    """Encodings that give the same words are offered once, under the likeliest name or the one asked for."""
    likely = [] if is_plain_utf8(raw) else likely_codecs(raw)
    options: dict[int, Option] = {}
    for codec in likely:
        with suppress(UnicodeDecodeError):
            text = raw.decode(codec)
            if hash(text) not in options or codec == planner.choices.one:
                options[hash(text)] = Option(codec, CODECS.get(codec, codec), _sample(text))
    return planner.pick_one(_("Which reads rightly?"), list(options.values())) if options else None


def convert_text(planner: Planner) -> str:
    path = planner.survey.memory.path
    raw = planner.content(path) or b""
    whole, broken = beyond_ascii(raw)
    if len(whole) > len(broken) > 0 and b"\0" not in raw:
        codec: str | None = "utf-8"
        message = _(
            "It is UTF-8, with broken characters that become “\ufffd”. To keep them, retype them in a "
            "text editor instead. Lines: {lines}."
        )
        planner.notes.append(message.format(lines=line_ranges(broken)))
    elif codec := _chosen_codec(planner, raw):
        message = _("It is read as {encoding}. Check that the words look right in the preview.")
        planner.notes.append(message.format(encoding=CODECS.get(codec, codec)))
    planner.write(_("Save MEMORY.md as UTF-8."), path, decode(raw, codec).encode())
    return _("The same words, in the one encoding that OpenClaw reads.")
