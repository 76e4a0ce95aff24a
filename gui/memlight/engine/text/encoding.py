"""Whether OpenClaw can read a file's bytes, and which words they may stand for where it cannot."""

import codecs
import re
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from memlight.engine.text.lines import line_ranges
from memlight.model.language import _
from memlight.model.work import Refused


class Encoding(StrEnum):
    utf8 = "utf8"
    utf16 = "utf16"
    utf32 = "utf32"
    legacy = "legacy"  # an older code page, or UTF-8 with broken characters
    rich_text = "rich_text"
    binary = "binary"


TEXT_ENDINGS = (".md", ".markdown", ".mdown", ".txt", ".text", ".rtf")
# What editors save as. With the codes of mainframes and DOS among them, short notes are misread more often.
CODECS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    **dict.fromkeys(("utf-16", "utf-16-le", "utf-16-be"), "UTF-16"),
    **dict.fromkeys(("utf-32", "utf-32-le", "utf-32-be"), "UTF-32"),
    "cp1252": _("Western (Windows-1252)"),
    "mac-roman": _("Western (Mac Roman)"),
    "cp1250": _("Central European (Windows-1250)"),
    "cp1251": _("Cyrillic (Windows-1251)"),
    "koi8-r": _("Cyrillic (KOI8-R)"),
    "cp1253": _("Greek (Windows-1253)"),
    "cp1254": _("Turkish (Windows-1254)"),
    "cp1255": _("Hebrew (Windows-1255)"),
    "cp1256": _("Arabic (Windows-1256)"),
    "cp1257": _("Baltic (Windows-1257)"),
    "cp1258": _("Vietnamese (Windows-1258)"),
    "cp874": _("Thai (Windows-874)"),
    "cp932": _("Japanese (Shift-JIS)"),
    "euc_jis_2004": _("Japanese (EUC-JP)"),
    "gb18030": _("Simplified Chinese (GB 18030)"),
    "big5hkscs": _("Traditional Chinese (Big5)"),
    "cp949": _("Korean (Windows-949)"),
}
_MANY_LOST = 20
# Leaves out the controls that pasted terminal output holds: bell to carriage return, and escape.
_CONTROL_BYTES = bytes([*range(7), *range(14, 27), *range(28, 32)])


def is_plain_utf8(raw: bytes) -> bool:
    """Whether OpenClaw, which reads every file as UTF-8, gets text."""
    return not has_many_controls(raw) and _is_utf8(raw)


def has_many_controls(raw: bytes) -> bool:
    # A crash can leave zeros after good text.
    body = raw.rstrip(b"\0") or raw
    return (len(body) - len(body.translate(None, _CONTROL_BYTES))) * 50 > len(body)


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def is_garbled(raw: bytes) -> bool:
    """Whether some characters are not UTF-8, or many were lost before it was saved. A few may be quoted."""
    if raw.isascii():
        return False
    return raw.count("\ufffd".encode()) >= _MANY_LOST if _is_utf8(raw) else not has_many_controls(raw)


def _is_rich_text(raw: bytes) -> bool:
    return raw[:64].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{\\rtf")


def likely_codecs(raw: bytes) -> list[str]:
    """Guesses the codec of the lines that are not UTF-8, likeliest first. None for binary data."""
    import chardet

    if b"\0" not in raw and not has_many_controls(raw):  # otherwise it has no lines to tell apart
        first, *others = (line + b"\n" for line in raw.split(b"\n"))
        # chardet knows a PDF or a picture by how it starts.
        raw = (first if first.isascii() else b"") + b"".join(x for x in (first, *others) if not _is_utf8(x))
    guesses = chardet.detect_all(
        raw, ignore_threshold=True, max_bytes=len(raw) + 1, compat_names=False, include_encodings=CODECS
    )
    return [guess["encoding"] for guess in guesses if guess["encoding"]]


def inspect(raw: bytes) -> Encoding:
    if _is_rich_text(raw):
        return Encoding.rich_text
    if is_plain_utf8(raw):
        return Encoding.utf8
    if not (likely := likely_codecs(raw)):
        return Encoding.binary
    return {"utf-16": Encoding.utf16, "utf-32": Encoding.utf32}.get(likely[0][:6], Encoding.legacy)


def decode(raw: bytes, codec: str | None = None) -> str:
    """The text that was meant. UTF-8 keeps its byte-order mark, so that it encodes back to the same bytes."""
    text = raw.decode() if is_plain_utf8(raw) else _converted(raw, codec)
    return _without_formatting(text) if _is_rich_text(raw) else text


def as_utf8(raw: bytes) -> bytes:
    """The text that was meant, whatever it was saved as."""
    if raw.isascii() and b"\0" not in raw and b"{\\rtf" not in raw[:64]:
        return raw
    encoding = inspect(raw)
    if encoding is Encoding.binary:
        return b""
    try:
        return raw if encoding is Encoding.utf8 else decode(raw).encode("utf-8", "replace")
    except Refused:  # what was meant is not known, so it is searched as OpenClaw reads it
        return raw.decode("utf-8", "replace").encode()


def _converted(raw: bytes, codec: str | None) -> str:
    if not (codec := codec or next(iter(likely_codecs(raw)), None)):
        raise Refused(
            _("This file is not plain text. Open it in the app that made it, and save it as UTF-8 text.")
        )
    if codec.startswith("utf-8"):
        return raw.decode(errors="replace")
    if codec.startswith(("utf-16", "utf-32")):
        with suppress(UnicodeDecodeError):
            return raw.decode(codec).removeprefix("\ufeff")
        raise Refused(_("This file is cut short or mixes two encodings. Save it as UTF-8 in a text editor."))
    lines = [_line(each, codec) for each in raw.removeprefix(codecs.BOM_UTF8).split(b"\n")]
    if mixed := [number for number, line in enumerate(lines, 1) if line is None]:
        message = _(
            "Some lines are cut short or mix two encodings. Retype them in a text editor. Lines: {lines}."
        )
        raise Refused(message.format(lines=line_ranges(mixed)))
    return ("\ufeff" if raw.startswith(codecs.BOM_UTF8) else "") + "\n".join(line or "" for line in lines)


def _line(raw: bytes, codec: str) -> str | None:
    """Decodes a line. None if that fails, or if a code page would garble a mostly UTF-8 line."""
    with suppress(UnicodeDecodeError):
        text = raw.decode("utf-8" if _is_utf8(raw) else codec)
        is_code_page = len(text) == len(raw) and not raw.isascii()
        broken = raw.decode(errors="replace").count("\ufffd")
        return None if is_code_page and sum(byte > 127 for byte in raw) > 2 * broken else text
    return None


class NonAsciiLines(NamedTuple):
    whole: list[int]
    broken: list[int]


def beyond_ascii(raw: bytes) -> NonAsciiLines:
    """The numbers of the lines with further letters, by whether OpenClaw reads them rightly now."""
    lines = NonAsciiLines([], [])
    for number, line in enumerate(raw.split(b"\n"), 1):
        if not line.isascii():
            (lines.whole if _is_utf8(line) else lines.broken).append(number)
    return lines


def _without_formatting(rich_text: str) -> str:
    from striprtf.striprtf import rtf_to_text

    source = rich_text.removeprefix("\ufeff").strip()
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
