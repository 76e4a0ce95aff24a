"""Collects the edits, settings, notes and questions that one repair wants."""

import os
from collections.abc import Callable, Set
from pathlib import Path

from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.report import Report
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.repair.plan.files import NEW_FILE_MODE, change, settled, state_of
from memlight.engine.store.store import Preferences
from memlight.engine.text.encoding import is_plain_utf8
from memlight.engine.text.outline import Outline
from memlight.engine.trace.passage import Passage
from memlight.files.paths import is_absent, is_link
from memlight.model.language import _
from memlight.model.plan import (
    Choices,
    Forgotten,
    Form,
    Option,
    Outdated,
    PickMany,
    PickOne,
    Proof,
    Review,
    StartupPassage,
)
from memlight.model.steps import ChangeFile, Regular, Step
from memlight.model.work import Refused


class Planner:
    def __init__(
        self, snapshot: AgentSnapshot, before: Report, choices: Choices, traced: Passage | None = None
    ) -> None:
        self.snapshot, self.before, self.choices = snapshot, before, choices
        self.agent, self.traced = snapshot.agent, traced
        self.workspace = snapshot.workspace  # as it will be afterwards
        self.config = ConfigDraft(self.agent.profile, self.agent.config)
        self.steps: list[Step] = []
        self.notes: list[str] = []
        self.forms: list[Form] = []
        self.reviews: list[Review] = []
        self.proofs: list[Proof] = []
        self.expected: list[StartupPassage] = []
        self.left_to_do: list[str] = []
        self.blocker: str | None = None
        self.yes_label = ""
        self.restart = False
        self.sync = False
        self.rebuild = False
        self.syncs_copies = False
        self.restores_from_index = False
        self.starts_search = False
        self.settled_paths: frozenset[str] = frozenset()  # unlisted ones that the owner is choosing about
        self.retrust: list[str] = []
        self.preferences = snapshot.preferences
        self.forgets: Forgotten | None = None
        self.outdated: Outdated | None = None
        self.is_idle = False
        self.is_in_force: Callable[[AgentSnapshot], bool] | None = None
        self.needs_review: set[str] = set()  # startup files that get lines of unknown origin
        self.own_lines: set[str] = set()  # stripped: typed by the owner, or once in the trusted file
        self._read: dict[Path, ChangeFile] = {}
        self._outlines: dict[str, Outline] = {}
        self.edits: dict[Path, ChangeFile] = {}

    def _as_it_is(self, path: Path) -> ChangeFile:
        """Reads each file once, so that an edit is checked against the bytes that it was made from."""
        if settled(path) not in self._read:
            self._read[settled(path)] = change("", path, None)
        return self._read[settled(path)]

    def planned(self, path: Path) -> ChangeFile | None:
        return self.edits.get(settled(path))

    def content(self, path: Path) -> bytes | None:
        """A file's bytes after the edits so far."""
        edit = self.planned(path)
        state = edit.after if edit else self._as_it_is(path).before
        return state.content if isinstance(state, Regular) else None

    def text(self, name: str) -> str:
        """A file's text after the edits so far. Bytes that are not UTF-8 survive `write_text`."""
        return (self.content(self.workspace / name) or b"").decode("utf-8", "surrogateescape")

    def outline(self, name: str) -> Outline:
        """The outline of a file before any edit."""
        if name not in self._outlines:
            state = self._as_it_is(self.workspace / name).before
            self._outlines[name] = Outline.of_bytes(state.content if isinstance(state, Regular) else b"")
        return self._outlines[name]

    def write(self, label: str, path: Path, content: bytes | None, *, mode: int | None = None) -> None:
        step = self._as_it_is(path)
        kept_mode = step.before.mode if isinstance(step.before, Regular) else mode or NEW_FILE_MODE
        after = None if content is None else Regular(content, kept_mode)
        self.edits[step.path] = structs.replace(step, label=label, after=after)
        self.sync = True

    def expect(self, step: ChangeFile) -> None:
        """Takes note of a change that was planned elsewhere."""
        self.edits[step.path] = step

    def write_text(self, label: str, name: str, text: str) -> None:
        path = self.workspace / name
        if is_link(path):
            raise Refused(_("{path} is a link, and Memlight does not write through links.", path=path))
        if b"\0" in (raw := self.content(path) or b"") and not is_plain_utf8(raw):
            raise Refused(_("{path} is not UTF-8 text, so Memlight does not edit it.", path=path))
        self.write(label, path, text.encode("utf-8", "surrogateescape"))

    def free_name(self, name: str) -> str:
        stem, ending = os.path.splitext(name)
        number = 1
        while not is_absent(self.workspace / name) or self.planned(self.workspace / name):
            number += 1
            name = f"{stem}-{number}{ending}"
        return name

    def prefer(self, label: str, preferences: Preferences) -> None:
        """Changes the preferences through the journal, so that one undo covers them too."""
        document = self.snapshot.kept.preferences
        after = Regular(document.encode(preferences), NEW_FILE_MODE)
        self.steps.append(
            ChangeFile(label, settled(document.path), state_of(document.path), after, show_diff=False)
        )

    def choose(self, **choices: object) -> None:
        self.choices = structs.replace(self.choices, **choices)

    def pick_one(self, prompt: str, options: list[Option]) -> str:
        keys = [option.key for option in options]
        chosen = self.choices.one if self.choices.one in keys else keys[0]
        if len(options) > 1:
            self.forms.append(PickOne(prompt, tuple(options), chosen))
        return chosen

    def pick_many(
        self,
        prompt: str,
        options: list[Option],
        *,
        may_be_empty: bool = False,
        unticked: Set[str] = frozenset(),
    ) -> frozenset[str]:
        keys = frozenset(option.key for option in options)
        chosen = keys - unticked if self.choices.many is None else keys & self.choices.many
        if options:
            self.forms.append(PickMany(prompt, tuple(options), chosen))
        if not (chosen or may_be_empty):
            self.blocker = _("Tick at least one.")
        return chosen
