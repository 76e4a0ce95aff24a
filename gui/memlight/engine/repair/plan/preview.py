"""Steps as text, for the owner to read before saying yes."""

from memlight.engine.text.differences import unified
from memlight.engine.text.encoding import has_many_controls
from memlight.engine.text.lines import split_bom, split_lines
from memlight.model.language import _
from memlight.model.steps import ChangeFile, ChangeStore, FileState, Regular, Step, Symlink
from memlight.model.visible import one_line, visible


def describe(step: Step) -> str:
    if isinstance(step, ChangeFile) and step.show_diff:
        return difference(str(step.path), step.before, step.after)
    if isinstance(step, ChangeStore):
        return "".join(f"{'+' if step.adds else '-'}{line}\n" for line in visible(step.text).splitlines())
    return ""


def difference(name: str, old: FileState, new: FileState) -> str:
    """A unified diff, followed by the changes that lines cannot show."""
    (old_text, old_form), (new_text, new_form) = _decoded(old), _decoded(new)
    hunks = unified(split_lines(old_text), split_lines(new_text))
    names = [f"--- {name if old else _('(no file)')}", f"+++ {name if new else _('(no file)')}"]
    lines = [*map(one_line, names), *hunks] if hunks else []
    if isinstance(old, Regular) and isinstance(new, Regular):
        if old_form and new_form and old_form != new_form:
            lines.append(_("Saved as: {old} → {new}", old=old_form, new=new_form))
        if old.mode != new.mode:
            lines.append(_("Permissions: {old:o} → {new:o}", old=old.mode, new=new.mode))
    elif not lines and old != new:
        lines.append(
            (_("{name} is made, empty.") if new else _("The empty {name} is removed.")).format(name=name)
        )
    return visible("\n".join(lines))


def _decoded(state: FileState) -> tuple[str, str]:
    """The text as OpenClaw reads it, and the name of the form in which it is saved, if that is UTF-8."""
    if state is None:
        return "", ""
    if isinstance(state, Symlink):
        return _("(a link to {target})", target=state.target), ""
    if has_many_controls(state.content):
        return _("({count:,} bytes that OpenClaw cannot read as text)", count=len(state.content)), ""
    mark, text = split_bom(state.content.decode("utf-8", "backslashreplace"))
    form = _("UTF-8 with a byte-order mark") if mark else "UTF-8"
    return text, _("{form}, Windows line ends", form=form) if "\r\n" in text else form
