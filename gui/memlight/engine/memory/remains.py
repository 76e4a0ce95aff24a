"""Where words still stand after they were taken out of the memory."""

import calendar
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from memlight.api.next_steps import Repair
from memlight.engine.agent.recipients import recipient
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.messages import holding
from memlight.engine.ledger.erasure import own_file_names
from memlight.engine.memory.passages import LocatedPassage, with_phrase
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.chats.store import Chats
from memlight.engine.openclaw.disk import MAX_FILES
from memlight.engine.openclaw.errors import CheckUnavailable, attempt, attempt_or
from memlight.engine.openclaw.memory.candidates import other_agents_folders
from memlight.engine.openclaw.memory.git_history import committed
from memlight.engine.text.keys import find_keys
from memlight.engine.text.scrubber import is_in
from memlight.engine.text.secrets.values import MASK
from memlight.engine.text.similarity import names_in, values_in
from memlight.engine.text.words import find_phrase, terms, words_of
from memlight.files.paths import is_absent, read_bytes, real
from memlight.files.walk import files_under
from memlight.model.language import _, listed, ngettext
from memlight.model.plan import Choices, Forgotten, Outdated
from memlight.model.vocabulary import Action

_MOST_PHRASES, _MOST_COUNTED, _MOST_NAMED = 3, 2000, 20
_CALENDAR = {*calendar.day_name, *calendar.month_name}
# A workspace may hold whole projects.
_LARGEST_FILE, _MOST_BYTES = 4 * 2**20, 256 * 2**20


def _in_folder(folder: Path, forgotten: Forgotten, further: list[str]) -> tuple[list[str], bool]:
    """The files that have the words in their text or name, and whether every file was searched."""
    found, room, errors = [], _MOST_BYTES, list[OSError | None]()
    # Hidden files and copies such as MEMORY.md.bak too.
    inside = files_under(
        folder,
        lambda inner: Path(inner).name not in (".git", "node_modules"),
        lambda _inner, error: errors.append(error),
    )
    names = list(dict.fromkeys(chain(further, (name for name, _entry in islice(inside, MAX_FILES + 1)))))
    is_complete = len(names) <= MAX_FILES and not any(errors)
    for name in names:
        try:
            raw = read_bytes(folder / name, min(room, _LARGEST_FILE))
        except OSError:
            is_complete &= not name.lower().endswith(".md")
            continue
        room -= len(raw)
        # Pictures and programs hold no words, and detecting their encoding is slow.
        is_binary = b"\0" in raw[:4096] and not name.lower().endswith((".md", ".txt", ".bak"))
        if is_in(forgotten, os.fsencode(name)) or (not is_binary and is_in(forgotten, raw)):
            found.append(name)
    return found, is_complete and room > _LARGEST_FILE


def _in_chats(snapshot: AgentSnapshot, forgotten: Forgotten) -> bool | None:
    """Whether any chat has the words. None where not all chats were read."""
    wordings = (*forgotten.keys, *forgotten.phrases, *(each.text for each in forgotten.passages))
    hints = {max(words, key=len) for words in map(words_of, wordings) if words}
    with suppress(CheckUnavailable, OSError):
        if snapshot.reads_chats:
            with Chats(snapshot.agent) as chats:
                said = holding(chain(chats.words(), chats.words(of_agent=True)), hints)
                return any(is_in(forgotten, text.encode()) for _mention, text in said) or (
                    None if chats.gaps else False
                )
    return None


def _other_folders(snapshot: AgentSnapshot) -> dict[Path, str]:
    """The other agents' workspaces and the wiki, each with a name for its owner."""
    folders, wiki = other_agents_folders(snapshot.agent), plugins.wiki_root(snapshot.agent)
    if wiki and not any(map(real(wiki).is_relative_to, (real(snapshot.workspace), *folders))):
        folders[wiki] = _("the wiki")
    return folders


def where_it_remains(snapshot: AgentSnapshot, forgotten: Forgotten) -> list[str]:
    """Searches again, and gives sentences that name each place with the words, and each one not searched."""
    notes = attempt_or(list[str](), lambda: list(snapshot.notes))
    files, is_complete = _in_folder(snapshot.workspace, forgotten, notes)
    found = [listed(files, _MOST_NAMED)] if files else []
    unsearched = [] if is_complete else [_("some files in the agent’s folder")]
    for folder, owner in _other_folders(snapshot).items():
        theirs, is_complete = _in_folder(folder, forgotten, [])
        found += [_("{owner}’s {names}", owner=owner, names=listed(theirs))] if theirs else []
        unsearched += [] if is_complete else [_("some of {owner}’s files", owner=owner)]
    if any(is_in(forgotten, content) for _path, _at, content in committed(snapshot.workspace, bool)):
        found.append(_("the git history"))
    elif not is_absent(snapshot.workspace / ".git"):
        unsearched.append(_("the older git history"))
    if any(is_in(forgotten, os.fsencode(name)) for name in own_file_names(snapshot)):
        found.append(_("the name of a file in Memlight’s copies"))
    if in_chats := _in_chats(snapshot, forgotten):
        found.append(_("earlier chats"))
    elif in_chats is None:
        unsearched.append(_("earlier chats"))
    if stores := dict.fromkeys(
        filter(None, [snapshot.agent.other_memory_plugin, *plugins.stores(snapshot.agent)])
    ):
        unsearched.append(_("the data files of {names}", names=plugins.names_of(stores)))
    unsearched += [
        _("your backups"),
        _("the AI service that the agent runs on"),
        *filter(None, [recipient(snapshot)]),
    ]
    return [
        _("The words still stand in: {places}.", places="; ".join(found))
        if found
        else _("Memlight searched again, and found the words in none of the agent’s files."),
        _("It cannot look in: {places}.", places=", ".join(unsearched)),
    ]


def _is_telling(phrase: str, found: Sequence[LocatedPassage]) -> bool:
    """Whether it is a name or value, and not a word such as "nine", "Status" or "Tuesday"."""
    if len(terms(phrase)) > 1 or values_in(phrase):
        return True
    as_plain_word = rf"\b(?:{re.escape(phrase.lower())}\b|{re.escape(phrase)}\W*:)"
    is_plain = phrase in _CALENDAR or any(re.search(as_plain_word, each.written) for each in found)
    return bool(names_in(phrase, anywhere=True)) and not is_plain


def still_standing(snapshot: AgentSnapshot, outdated: Outdated | None) -> tuple[list[str], Repair | None]:
    """Sentences that name the places, and the repair that would clear the first phrase from them."""
    reaches = ReachMap(snapshot)
    if not outdated or isinstance(attempt(reaches.names), CheckUnavailable):
        return [], None
    sentences: list[str] = []
    following = None
    for phrase in outdated.phrases:
        # New words that contain the old ones would be found themselves.
        if find_phrase(outdated.instead or "", phrase):
            continue
        found = list(islice(with_phrase(reaches, phrase), _MOST_COUNTED))
        is_secret = any(
            phrase in key.text or key.text in phrase for each in found for key in find_keys(each.written)
        )
        if (
            not (found and (outdated.is_everywhere or _is_telling(phrase, found)))
            or len(sentences) == _MOST_PHRASES
        ):
            continue
        sentence = ngettext(
            "“{words}” still stands in {n} passage, in {names}.",
            "“{words}” still stands in {n} passages, in {names}.",
            len(found),
            words=MASK if is_secret else phrase,
            names=listed(dict.fromkeys(each.path for each in found), _MOST_NAMED),
        )
        sentences.append(sentence)
        if not (following or outdated.is_everywhere or is_secret):
            following = Repair(
                Action.FORGET_WORDS,
                choices=Choices(text=phrase, replacement=outdated.instead, every_agent=True),
            )
    return sentences, following
