"""Steps and plans as text, for the operator to read before saying yes."""

import codecs
import re

from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.steps import ChangeFile, FileState, Link, Regular, Step

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)
# Controls, overrides of the writing direction, invisible tag letters, and bytes of a name that are not text.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def describe(step: Step) -> str:
    if isinstance(step, ChangeFile) and step.show_diff:
        return difference(str(step.path), step.before, step.after)
    return ""


def difference(name: str, old: FileState, new: FileState) -> str:
    """A unified diff, followed by the changes that lines cannot show."""
    import difflib

    (old_text, old_form), (new_text, new_form) = _decoded(old), _decoded(new)
    diff = difflib.unified_diff(
        _lines(old_text),
        _lines(new_text),
        name if old else _("(no file)"),
        name if new else _("(no file)"),
        lineterm="",
    )
    lines = [line.removesuffix("\n").removesuffix("\r") for line in diff]
    if isinstance(old, Regular) and isinstance(new, Regular):
        if old_form != new_form:
            lines.append(_("Saved as: {old} → {new}").format(old=old_form, new=new_form))
        if old.mode != new.mode:
            lines.append(_("Permissions: {old:o} → {new:o}").format(old=old.mode, new=new.mode))
    elif not lines and old != new:
        lines.append(
            (_("{name} is made, empty.") if new else _("The empty {name} is removed.")).format(name=name)
        )
    return printable("\n".join(lines))


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _decoded(state: FileState) -> tuple[str, str]:
    """The text, and the name of the form in which it is saved."""
    if state is None:
        return "", ""
    if isinstance(state, Link):
        return _("(a link to {target})").format(target=state.target), ""
    content, encoding, form = state.content, "UTF-8", "UTF-8"
    if marked := next(((mark, name) for mark, name in _MARKS if content.startswith(mark)), None):
        mark, encoding = marked
        content, form = content[len(mark) :], _("{encoding} with a byte-order mark").format(encoding=encoding)
    elif len(content) % 2 == 0 and content.count(0) * 4 > len(content):
        encoding = form = "UTF-16-LE" if content[1::2].count(0) > content[::2].count(0) else "UTF-16-BE"
    text = content.decode(encoding, "backslashreplace")
    return text, _("{form}, Windows line ends").format(form=form) if "\r\n" in text else form


def printable(text: str) -> str:
    """Spells out the characters with which text could steer a terminal or hide from its reader."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def plan_text(plan: Plan) -> str:
    parts = [ACTIONS[plan.action].title, plan.summary, *plan.notes]
    for number, step in enumerate(plan.steps, 1):
        parts.append(f"{number}. {step.label}\n{describe(step)}".removesuffix("\n"))
    for review in plan.reviews:
        parts.append(_("Read {name} before you call it yours:").format(name=review.name))
        parts.append(_quoted(review.text))
        if review.changes:
            parts += [_("What changed since OpenClaw last trusted it:"), _quoted(review.changes)]
    if plan.blocker:
        parts.append(plan.blocker)
    return printable("\n\n".join(filter(None, parts)))


def _quoted(text: str) -> str:
    """The margin keeps a file's text from passing for Memlight's own words."""
    return "".join(f"| {line}" for line in _lines(text)).removesuffix("\n")
