"""A plan's forms on the command line: what `--choose` accepts, and how the preview lists it."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import structs

from memlight.api.repairing import Preview
from memlight.model.language import _
from memlight.model.plan import (
    Choices,
    Curation,
    EditDecision,
    EditText,
    FolderReview,
    PickMany,
    PickOne,
    Place,
    Pointed,
    Resolution,
)
from memlight.model.vocabulary import Action
from memlight.model.work import Refused

_FIELDS = ("owner", "forbidden", "condition", "expires")


def _name_of(form: EditText) -> str:
    return "with" if form.is_replacement else "text"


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
            yield _("Here is {here}; there is {there}.").format(here=form.here, there=form.there)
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
    try:
        return (
            date.fromisoformat(value)
            if name == "expires" and value
            else value or ("" if name in _FIELDS[:2] else None)
        )
    except ValueError:
        raise Refused(_("“{value}” is not a date of the form 2027-03-31.").format(value=value)) from None


def first_choices(
    action: Action | None, record: str | None, words: Sequence[str]
) -> tuple[Choices, list[str]]:
    """Those that say what a repair is about, and so come before its forms; and the words that are left."""
    choices, left = Choices(record_id=record), []
    for word in words:
        if action is Action.RESTORE_MEMORY and word.startswith("text="):
            choices = structs.replace(choices, text=word.removeprefix("text="))
        elif action in (Action.CORRECT_PASSAGE, Action.FORGET_PASSAGE) and word.startswith("at="):
            path, _colon, line = word.removeprefix("at=").rpartition(":")
            if not (path and line.isascii() and line.isdigit() and len(line) < 10):
                raise Refused(_("“{word}” is not of the form at=MEMORY.md:12.").format(word=word))
            choices = structs.replace(choices, at=Place(path, int(line)))
        else:
            left.append(word)
    return choices, left


def choose(plan: Preview, choices: Choices, words: Sequence[str]) -> tuple[Choices, list[str]]:
    """The choices with the words that this plan's forms understand, and the words that are left."""
    left = list(words)
    for form in plan.forms:
        form = form.sections if isinstance(form, Curation) else form
        pairs = {word: word.rpartition("=" if isinstance(form, FolderReview) else "\0")[::2] for word in left}
        if isinstance(form, PickOne | PickMany):
            taken = [
                word
                for word in left
                if any(word == option.key and not option.locked for option in form.options)
            ]
            if taken:
                choices = structs.replace(
                    choices, **{"one": taken[-1]} if isinstance(form, PickOne) else {"many": frozenset(taken)}
                )
        elif isinstance(form, FolderReview):
            conflicts = {file.path for file in form.files if file.resolution}
            taken = [
                word for word, (path, way) in pairs.items() if path in conflicts and way in list(Resolution)
            ]
            ways = {pairs[word][0]: Resolution(pairs[word][1]) for word in taken}
            choices = structs.replace(choices, resolutions={**choices.resolutions, **ways})
        elif isinstance(form, EditText):
            if taken := [word for word in left if word.startswith(f"{_name_of(form)}=")]:
                choices = form.answered(choices, taken[-1].partition("=")[2])
        elif isinstance(form, Pointed):
            continue
        else:
            taken = [word for word in left if word.partition("=")[0] in _FIELDS]
            fields = {
                name: _field(name, value) for name, _equals, value in (word.partition("=") for word in taken)
            }
            choices = (
                structs.replace(choices, decision=structs.replace(form.decision, **fields))
                if taken
                else choices
            )
        left = [word for word in left if word not in taken]
        if taken and isinstance(form, PickOne):
            # The forms after it depend on this answer.
            break
    return choices, left
