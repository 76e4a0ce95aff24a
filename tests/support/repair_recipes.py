"""For each repair that changes a file: a set-up in which it has something to do, and what the owner types."""

import hashlib
import json
import sqlite3
from contextlib import closing

from msgspec import structs

from memlight.engine.check.observations import Observations
from memlight.engine.check.subjects import tracked_subjects
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.repair.preparation import finish
from memlight.engine.repair.specs import SPECS
from memlight.engine.text.outline import Outline
from memlight.model.backup import AgentBackup, BackedUpAgent
from memlight.model.plan import Choices, Draft, Place, Reversal
from memlight.model.vocabulary import Action, Depth
from tests.support import recipes
from tests.support.backups import PEOPLE, long_profile
from tests.support.homes import MEMORY, write
from tests.support.inside import report_of
from tests.support.openclaw import on_disk
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import STRICT

OLDER = "memory/2026-01-05.md"
REPEAT = "- The framer in Leith wants every print two weeks early.\n"
NO_FLUSH = {"agents": {"defaults": {"compaction": {"memoryFlush": {"enabled": False}}}}}


def marked_untrusted(agent):
    """The record as OpenClaw writes it; the real one takes three turns to make, for each of many kills."""
    key = ":".join(hashlib.sha256(text.encode()).hexdigest() for text in (str(agent.workspace), "MEMORY.md"))
    path = write(agent.home.state / "state/openclaw.sqlite", b"")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE plugin_state_entries (plugin_id, namespace, entry_key, value_json)")
        value = json.dumps({"originClass": "untrusted", "fileHash": "0" * 64})
        row = ("core:memory-artifact-provenance", "workspace-files", key, value)
        database.execute("INSERT INTO plugin_state_entries VALUES (?, ?, ?, ?)", row)


def long_and_untrusted(agent):
    recipes.truncated(agent)
    marked_untrusted(agent)


def in_a_note(agent):
    recipes.track(agent, path="memory/decisions.md", before="# Decisions\n").write(
        OLDER, "decision-7f3b: go\n"
    )


def moved_with_a_new_note(agent):
    recipes.wrong_workspace(agent)
    write(agent.workspace.with_name("workspce") / "memory/harbour.md", "A newer harbour note.\n")


def unlisted_folder(agent):
    recipes.searches_a_vault(agent)
    agent.check(Depth.FILES)
    recipes.drops_extra_paths(agent)


def serves_groups(agent):
    agent.home.configure({"channels": {"telegram": {"groupPolicy": "open"}}})


def before_an_update(agent):
    on_disk.npm_install(agent.home.folder, STRICT)
    agent.home.configure({"memory": None})
    agent.write("USER.md", long_profile())


_BACKED_UP = {"MEMORY.md": PEOPLE, "memory/harbour.md": "# Harbour\n\nMooring is free.\n", OLDER: REPEAT}
BACKUP = AgentBackup(BackedUpAgent(id="main", name="Ada"), {x: _BACKED_UP[x].encode() for x in _BACKED_UP})
RECIPES = {
    Action.RESTORE_BACKUP: lambda agent: None,
    Action.ADD_AGENTS: lambda agent: None,
    Action.KEEP_ARRIVING: before_an_update,
    Action.POINT_WORKSPACE: moved_with_a_new_note,
    Action.MIGRATE_WORKSPACE: moved_with_a_new_note,
    Action.CREATE_MEMORY: recipes.missing,
    Action.RESTORE_MEMORY: recipes.misnamed,
    Action.REPLACE_ALIAS: recipes.symlink,
    Action.CONVERT_TEXT: recipes.utf16,
    Action.UNLINK_NOTES: recipes.linked_notes,
    Action.SET_MARKER_ASIDE: recipes.old_marker,
    Action.RESTORE_RECORD: recipes.record_vanished,
    Action.CLOSE_LEAK: serves_groups,
    Action.CLOSE_GROUP_SEARCH: recipes.serves_a_group,
    Action.REVIEW_AND_TRUST: marked_untrusted,
    Action.ENABLE_BOOTSTRAP: recipes.injection_off,
    Action.CURATE_MEMORY: long_and_untrusted,
    Action.RAISE_BUDGET: recipes.truncated,
    Action.ADOPT_NOTES: recipes.ignored_notes,
    Action.RELIST_FOLDER: unlisted_folder,
    Action.ALLOW_PLUGIN: lambda agent: agent.home.configure(
        {"plugins": {"slots": {"memory": "memory-lancedb"}}}
    ),
    Action.ENABLE_SEARCH: recipes.search_off,
    Action.USE_KEYWORD_SEARCH: lambda agent: None,
    Action.TUNE_SEARCH: recipes.notes_not_a_source,
    Action.KEEP_PASSAGE: in_a_note,
    Action.KEEP_NOTES_FINDABLE: in_a_note,
    Action.MARK_SUPERSEDED: in_a_note,
    Action.MOVE_RECORD: in_a_note,
    Action.SAVE_RECORD: in_a_note,
    Action.RENEW_RECORD: in_a_note,
    Action.RETIRE_RECORD: in_a_note,
    Action.REMEMBER: lambda agent: None,
    Action.CORRECT_PASSAGE: lambda agent: None,
    Action.EDIT_FILE: lambda agent: None,
    Action.TAKE_BACK: lambda agent: None,
    Action.FORGET_PASSAGE: lambda agent: None,
    Action.FORGET_WORDS: lambda agent: None,
    Action.TIDY_MEMORY: lambda agent: agent.write("MEMORY.md", MEMORY + REPEAT * 2),
    Action.TELL_TO_WRITE: lambda agent: agent.write("AGENTS.md", "Be brief.\n"),
    Action.STOP_DREAMING: lambda agent: None,
    Action.STOP_TIMED_RESETS: lambda agent: agent.home.configure({"session": {"reset": {"mode": "daily"}}}),
    Action.SAVE_AT_RESET: lambda agent: None,
    Action.SAVE_BEFORE_SUMMARY: lambda agent: agent.home.configure(NO_FLUSH),
    Action.RECALL_ACROSS_CHATS: lambda agent: None,
}
TYPED = {
    Action.RESTORE_BACKUP: Choices(backup=BACKUP),
    Action.ADD_AGENTS: Choices(new_agents=(("ben", "Ben"),)),
    Action.KEEP_ARRIVING: Choices(release=NEWEST),
    Action.REMEMBER: Choices(text="The safe is in the cellar."),
    Action.CORRECT_PASSAGE: Choices(at=Place("MEMORY.md", 3), text="The studio opens at ten."),
    Action.EDIT_FILE: Choices(draft=Draft("MEMORY.md", MEMORY, MEMORY + "- Typed.\n")),
    Action.FORGET_PASSAGE: Choices(at=Place("MEMORY.md", 3)),
    Action.TAKE_BACK: Choices(reversal=Reversal("MEMORY.md", Outline(MEMORY).passages[0].key, None)),
    Action.FORGET_WORDS: Choices(text="studio"),
}


def planned(agent, action):
    """Whether or not a check would offer it, and as if a search had returned the older note first."""
    before = report_of(agent, Depth.FILES)
    subjects = tuple(tracked_subjects(before.snapshot))
    older_first = SearchResults((Hit(OLDER, 1, 1, "memory", "decision-7f3b: go"),), keyword_only=False)
    searches = {subject.id: older_first for subject in subjects}
    seen = Observations(depth=Depth.RUNTIME, at=before.snapshot.at, subjects=subjects, searches=searches)
    choices = TYPED.get(action) or Choices(record_id=subjects[0].id if subjects else None)
    if action is Action.SAVE_RECORD:
        choices = structs.replace(choices, decision=structs.replace(recipes.DECISION, owner="Gallery"))
    planner = Planner(before.snapshot, structs.replace(before, observations=seen), choices)
    return finish(planner, action, SPECS[action].planner(planner))
