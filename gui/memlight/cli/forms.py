"""A plan's forms on the command line: what `--choose` accepts, and how the preview lists it."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import structs

from memlight.api.repairs import Preview
from memlight.model.language import _
from memlight.model.plan import (
    Choices,
    Curation,
    EditDecision,
    EditText,
    FolderReview,
    Form,
    PickMany,
    PickOne,
    Place,
    Pointed,
    Resolution,
)
from memlight.model.work import Refused

_Answer = tuple[list[str], dict[str, object]]  # the words that a form takes, and the choices that they set
_FIELDS = ("owner", "forbidden", "condition", "expires")


def _name_of(form: EditText) -> str:
    return "with" if form.field == "replacement" else "text"


def choices_text(plan: Preview) -> Iterator[str]:
    for form in plan.forms:
        form = form.sections if isinstance(form, Curation) else form
        if isinstance(form, PickOne | PickMany):
            yield form.prompt
            chosen = {form.chosen} if isinstance(form, PickOne) else form.chosen
            for option in (option for option in form.options if not option.locked):
                tick = "x" if option.key in chosen else " "
                yield f"  [{tick}] --choose {option.key}  {option.label}  {option.detail}"
        elif isinstance(form, FolderReview):
            yield _("Here is {here}; there is {there}.", here=form.here, there=form.there)
            for file in form.files:
                ways = f"  --choose {file.path}={'|'.join(Resolution)}" if file.resolution else ""
                yield f"  {file.relation:<11} {file.path}{ways}"
        elif isinstance(form, Pointed):
            yield f"  --choose at={f'{form.place.path}:{form.place.line}' if form.place else 'PATH:LINE'}"
        elif isinstance(form, EditText):
            yield from (form.prompt, f"  --choose {_name_of(form)}={form.text}")
        elif isinstance(form, EditDecision):
            yield from (f"  --choose {field}={getattr(form.decision, field) or ''}" for field in _FIELDS)


def _field(name: str, value: str) -> object:
    if not value:
        return "" if name in _FIELDS[:2] else None
    try:
        return date.fromisoformat(value) if name == "expires" else value
    except ValueError:
        raise Refused(_("“{value}” is not a date of the form 2027-03-31.", value=value)) from None


def first_choices(
    names: Sequence[str], record: str | None, words: Sequence[str]
) -> tuple[Choices, list[str]]:
    """The choices of these `names`, which come before a repair's forms, and the words that are left."""
    choices, left = Choices(record_id=record), []
    for word in words:
        if "text" in names and word.startswith("text="):
            choices = structs.replace(choices, text=word.removeprefix("text="))
        elif "at" in names and word.startswith("at="):
            path, _colon, line = word.removeprefix("at=").rpartition(":")
            if not (path and line.isascii() and line.isdigit() and len(line) < 10):
                raise Refused(_("“{word}” is not of the form at=MEMORY.md:12.", word=word))
            choices = structs.replace(choices, at=Place(path, int(line)))
        else:
            left.append(word)
    return choices, left


def _picks(form: PickOne | PickMany, words: Sequence[str]) -> _Answer:
    keys = {option.key for option in form.options if not option.locked}
    taken = [word for word in words if word in keys]
    return taken, {"one": "".join(taken[-1:])} if isinstance(form, PickOne) else {"many": frozenset(taken)}


def _resolutions(form: FolderReview, choices: Choices, words: Sequence[str]) -> _Answer:
    known = {
        f"{file.path}={way}": (file.path, way) for file in form.files if file.resolution for way in Resolution
    }
    taken = [word for word in words if word in known]
    return taken, {"resolutions": {**choices.resolutions, **dict(known[word] for word in taken)}}


def _answer(form: Form, choices: Choices, words: Sequence[str]) -> _Answer:
    named = [(word, *word.partition("=")[::2]) for word in words]
    match form:
        case PickOne() | PickMany():
            return _picks(form, words)
        case Curation():
            return _picks(form.sections, words)
        case FolderReview():
            return _resolutions(form, choices, words)
        case EditText():
            typed = {word: value for word, _name, value in named if word.startswith(f"{_name_of(form)}=")}
            return list(typed), {form.field: "".join([*typed.values()][-1:])}
        case EditDecision():
            fields = {word: (name, _field(name, value)) for word, name, value in named if name in _FIELDS}
            return list(fields), {"decision": structs.replace(form.decision, **dict(fields.values()))}
    return [], {}


def choose(plan: Preview, choices: Choices, words: Sequence[str]) -> tuple[Choices, list[str]]:
    """The choices with the words that this plan's forms understand, and the words that are left."""
    left = list(words)
    for form in plan.forms:
        taken, changes = _answer(form, choices, left)
        if taken:
            choices, left = structs.replace(choices, **changes), [word for word in left if word not in taken]
            if isinstance(form, PickOne):  # the forms after it depend on this answer
                break
    return choices, left
