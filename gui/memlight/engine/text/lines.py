"""Text as people save it: its encoding, its lines, and edits that leave every other byte alone.

A line ends at "\\n" only, as it does for OpenClaw's index, and lines count from 1.
"""

import codecs
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from memlight.model.language import _
from memlight.model.work import Refused

BOM = "\ufeff"


class Encoding(StrEnum):
    utf8 = "utf8"
    utf16 = "utf16"
    utf32 = "utf32"
    legacy = "legacy"  # Windows-1252, alone or as stray bytes in UTF-8; or UTF-8 with broken characters
    rich_text = "rich_text"
    binary = "binary"


# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Leaves out the controls that pasted terminal output holds: bell to carriage return, and escape.
_CONTROL_BYTES = bytes([*range(7), *range(14, 27), *range(28, 32)])
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"bplist0", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0")
_SAMPLE_BYTES = 8192

# Patterns that only a damaged file needs are left as text, so that start-up does not pay for compiling them.
_STRAY = "[\udc80-\udcff]"
# Windows-1252 such as Gruß“ or café » is valid UTF-8 by accident.
_CLOSER = rb"[\x85\x91-\x94\x96\x97\xa0\xab\xbb]"
_ACCIDENTAL_UTF8 = rb"(?<=[A-Za-z])(?:[\xc6-\xdf]%b|[\xe0-\xef]%b{2})" % (_CLOSER, _CLOSER)
# What other code pages look like when read as Windows-1252: whole words of accents, or symbols inside words.
_NOT_WESTERN = r"(?:[À-ÿ¡-ª¬-º¼-¿ŠŒŽšœžŸ]‚?){3,}|ƒ.|[A-Za-z][³¹¿¥£±¶¼¾]+[a-z¹ê]|[a-z][ŠŽŸˆÕ]"

_FENCE = re.compile(r"([ \t>]*(?:[-*+] +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)


def inspect(raw: bytes) -> Encoding:
    if raw[:64].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{\\rtf"):
        return Encoding.rich_text
    if raw.startswith(_BINARY_SIGNATURES):
        return Encoding.binary
    narrow = not _has_many_controls(raw)
    if narrow and _is_utf8(raw):
        return Encoding.utf8
    if codec := _wide_codec(raw):
        return Encoding.utf32 if "32" in codec else Encoding.utf16
    return Encoding.legacy if narrow else Encoding.binary


def decode(raw: bytes) -> str:
    """The text that was meant. UTF-8 keeps its byte-order mark, so that it encodes back to the same bytes."""
    encoding = inspect(raw)
    if encoding is Encoding.utf8:
        return raw.decode()
    if encoding is Encoding.legacy:
        return _decode_legacy(raw)
    if encoding is Encoding.rich_text:
        return _decode_rich_text(raw)
    codec = _wide_codec(raw)
    if encoding is Encoding.binary or codec is None:
        raise Refused(
            _("This file is not plain text. Open it in the app that made it, and save it as UTF-8 text.")
        )
    try:
        return raw.decode(codec).removeprefix(BOM)
    except UnicodeDecodeError:
        raise Refused(
            _("This file is cut short or mixes two encodings. Save it as UTF-8 in a text editor.")
        ) from None


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def _has_many_controls(raw: bytes) -> bool:
    # A crash can leave zeros after good text.
    body = raw.rstrip(b"\0") or raw
    controls = len(body) - len(body.translate(None, _CONTROL_BYTES))
    return controls * 50 > len(body)


def _wide_codec(raw: bytes) -> str | None:
    for mark, codec in _WIDE_MARKS.items():
        if raw.startswith(mark):
            return codec
    # Without a mark, the right reading is clean and shows the ASCII of Markdown: spaces, bullets, line ends.
    best, most = None, 0
    for codec in _WIDE_MARKS.values():
        try:
            sample = codecs.getincrementaldecoder(codec)().decode(raw[:_SAMPLE_BYTES])
        except UnicodeDecodeError:
            continue
        plain = len(sample.encode("ascii", "ignore"))
        odd = sum(not (char.isprintable() or char.isspace()) for char in sample)
        if plain > most and plain * 100 >= len(sample) and odd * 50 <= len(sample):
            best, most = codec, plain
    return best


def _is_chipped(raw: bytes) -> bool:
    """UTF-8 in which a few of many wide characters have lost their last bytes, as when a write is cut off."""
    whole = raw.decode(errors="ignore")
    wide = len(whole) - len(whole.encode("ascii", "ignore"))
    return wide >= 20 * (len(raw) - len(whole.encode()))


def _decode_legacy(raw: bytes) -> str:
    deliberate = re.sub(_ACCIDENTAL_UTF8, b"", raw).decode(errors="ignore")
    marked = raw.decode("ascii" if deliberate.isascii() else "utf-8", "surrogateescape")
    western = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
    strays = "".join(re.findall(_STRAY, marked)).translate(western)
    text = marked.translate(western)
    # Other code pages form some valid UTF-8 by chance, so they are judged on a plain one-byte reading.
    mostly_utf8 = len(strays) < len(deliberate) - len(deliberate.encode("ascii", "ignore"))
    judged = text if mostly_utf8 else raw.decode("cp1252", "replace")
    foreign = sum(map(len, re.findall(_NOT_WESTERN, judged)))
    if "\ufffd" in strays or foreign * 3 > len(strays):
        if _is_chipped(raw):
            return raw.decode(errors="replace")
        raise Refused(
            _(
                "This file is in an older encoding that Memlight cannot identify. A guess would garble it. "
                "Open it in the editor that wrote it, and save it as UTF-8."
            )
        )
    return text


def _decode_rich_text(raw: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    source = (raw.decode() if _is_utf8(raw) else _decode_legacy(raw)).removeprefix(BOM).strip()
    try:
        text: str = rtf_to_text(source)  # type: ignore[no-untyped-call]
        # Rich text spells an emoji as two UTF-16 halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16").replace("\u2028", "\n")
    except (ValueError, LookupError, TypeError, OverflowError):
        raise Refused(
            _("This rich text is damaged. Open it in TextEdit, choose Format > Make Plain Text, and save it.")
        ) from None
    return text + _after_rich_text(source)


def _after_rich_text(source: str) -> str:
    """What an agent appended after the document's last brace, which readers of rich text drop."""
    depth = 0
    for token in re.finditer(r"\\.|[{}]", source):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            rest = source[token.end() :].strip("\0\r\n ")
            return f"\n{rest}\n" if rest else ""
    return ""


def split_lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def split_bom(text: str) -> tuple[str, str]:
    return (BOM, text[1:]) if text.startswith(BOM) else ("", text)


def front_matter_length(lines: Sequence[str]) -> int:
    # Without a key on the second line, the dashes are a horizontal rule.
    if len(lines) < 2 or lines[0].rstrip() not in ("---", "+++") or not re.match(r"\w[\w -]*[:=]", lines[1]):
        return 0
    closers = (lines[0].rstrip(), "...")
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() in closers), 0)


def head_length(lines: Sequence[str]) -> int:
    """How many lines the front matter and the top title take, with the blank lines after them."""

    def after_blanks(index: int) -> int:
        while index < len(lines) and not lines[index].strip():
            index += 1
        return index

    front = front_matter_length(lines)
    start = after_blanks(front)
    first, second = [*lines[start : start + 2], "", ""][:2]
    # A heading that names a decision belongs to that record.
    if not re.search(r"(?i)decision-\w*\d", first):
        if re.match(r" {0,3}#[ \t]", first):
            return after_blanks(start + 1)
        if re.match(r"\w", first) and re.fullmatch(r"=+\s*", second):
            return after_blanks(start + 2)
    return start if front else 0


def scan_fences(lines: Sequence[str]) -> tuple[set[int], str]:
    """The indexes of the lines that are fenced code, and what would close a fence that is left open."""
    fenced: set[int] = set()
    opener, nested = "", False
    for index, line in enumerate(lines):
        if nested and line[:1] not in " \t\r\n>":  # the bullet that held the fence has ended
            opener, nested = "", False
        fence = _FENCE.match(line)
        if opener or fence:
            fenced.add(index)
        if fence and not opener:
            opener, nested = fence[2], len(fence[1]) > 1
        elif fence and fence[2].startswith(opener) and not fence[3].strip():
            opener, nested = "", False
    return fenced, "" if nested else opener


def append_block(text: str, block: str) -> str:
    newline = newline_of(text)
    bom, body = split_bom(text)
    if closer := scan_fences(split_lines(body))[1]:
        body = _ended(body, newline) + closer
    return bom + with_gap(body, newline) + _as_lines(block, newline)


def prepend_block(text: str, block: str) -> str:
    """Puts the block first, below any byte-order mark, front matter and top title."""
    newline = newline_of(text)
    bom, body = split_bom(text)
    lines = split_lines(body)
    head = head_length(lines)
    gap = newline if head < len(lines) and lines[head].strip() else ""
    return (
        bom
        + with_gap("".join(lines[:head]), newline)
        + _as_lines(block, newline)
        + gap
        + "".join(lines[head:])
    )


def replace_lines(text: str, first: int, last: int, block: str) -> str:
    """Both ends are included. An empty block removes the lines."""
    bom, body = split_bom(text)
    lines = split_lines(body)
    if not 1 <= first <= last <= len(lines):
        raise ValueError(f"lines {first} to {last} are not among {len(lines)}")
    return bom + "".join(lines[: first - 1]) + _as_lines(block, newline_of(text)) + "".join(lines[last:])


def with_gap(text: str, newline: str) -> str:
    """The text, ending in a blank line unless it is empty."""
    text = _ended(text, newline)
    last_line = text[text.rfind("\n", 0, -1) + 1 :]
    return text + newline if last_line.strip() else text


def _ended(text: str, newline: str) -> str:
    return text + newline if text and not text.endswith("\n") else text


def _as_lines(block: str, newline: str) -> str:
    return _ended(block.removeprefix(BOM).replace("\r\n", "\n"), "\n").replace("\n", newline)


def line_ranges(lines: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return ", ".join(
        str(first) if first == last else _("{first} to {last}").format(first=first, last=last)
        for first, last in runs
    )
