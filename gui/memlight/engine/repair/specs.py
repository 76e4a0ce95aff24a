"""One row for each repair. Nothing else in the procedure or the screens treats an action by its name."""

from collections.abc import Callable, Mapping
from enum import Enum, Flag, auto

from msgspec import Struct

from memlight.engine.repair.actions import (
    chats,
    edits,
    file,
    forget_passage,
    forget_words,
    index,
    notes_folder,
    old_notes,
    records,
    remember,
    restore,
    scope,
    search,
    startup,
    take_back,
    tidy,
    trust,
    workspace,
)
from memlight.engine.repair.moves.add_agents import add_agents
from memlight.engine.repair.moves.keep_arriving import keep_arriving
from memlight.engine.repair.moves.restore_backup import restore_backup
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.repair.proof import lights
from memlight.engine.repair.proof.arrival import backup_is_back, passages_are_kept
from memlight.engine.repair.proof.edits import edit_arrived, instruction_in_place, setting_in_force
from memlight.engine.repair.proof.evidence import Prover
from memlight.engine.repair.proof.recall import notes_come_back, notes_may_fade
from memlight.model.vocabulary import Action, Layer


class Offered(Enum):
    """When a repair may be made although no light offers it."""

    NEVER = auto()
    FOR_A_RECORD = auto()  # as ON_REQUEST, for a tracked record that is named
    ON_REQUEST = auto()  # once the workspace and MEMORY.md are in order
    ANY_TIME = auto()  # once the workspace is
    ALWAYS = auto()  # even with no workspace, as after a dead disk


class RepairFlag(Flag):
    NONE = 0
    ONLY_BY_NAME = auto()  # it is suggested for lost text, which may have been deleted on purpose
    GRAVE = auto()  # it has a price in group chats or no undo, so its button is not accented
    SHOWS_DIFFS = auto()  # only the text shows whether it is right
    MERGES = auto()  # it is planned anew around what the agent wrote since the preview
    COPIES = auto()  # a traced passage is afterwards looked for in its copy
    ASKS_MODEL = auto()  # its proof needs the agent's own model
    IS_REVIEW = auto()  # naming it is the owner's word that the text is theirs
    HAS_A_PRICE = auto()  # it may be the main button, but never the command line's default
    TESTS_RECALL = auto()  # its proof is a recall test before and after
    EVERY_AGENT = auto()  # one yes can serve several agents
    BY_PLACE = auto()  # it starts from `Choices.at`
    BY_WORDS = auto()  # `Choices.text` says what to look for, and is not written
    INSTANT = auto()  # the window saves it at once, and proves it in the background


class RepairSpec(Struct, frozen=True):
    planner: Callable[[Planner], str]  # fills in the planner, and returns the preview's summary
    layer: Layer | None  # whose light it answers for
    unprompted: Offered = Offered.NEVER
    proof: Prover = lights.light_clears
    flags: RepairFlag = RepairFlag.NONE


A, F = Action, RepairFlag


def _edit(planner: Callable[[Planner], str], flags: RepairFlag = F.NONE) -> RepairSpec:
    return RepairSpec(planner, None, Offered.ANY_TIME, edit_arrived, F.MERGES | flags)


def _chat_setting(planner: Callable[[Planner], str], proof: Prover = setting_in_force) -> RepairSpec:
    return RepairSpec(planner, None, Offered.ANY_TIME, proof)


SPECS: Mapping[Action, RepairSpec] = {
    A.POINT_WORKSPACE: RepairSpec(workspace.point_workspace, Layer.WORKSPACE),
    A.MIGRATE_WORKSPACE: RepairSpec(workspace.migrate_workspace, Layer.WORKSPACE, flags=F.COPIES),
    A.CONFIRM_WORKSPACE: RepairSpec(workspace.confirm_workspace, Layer.WORKSPACE),
    A.CREATE_MEMORY: RepairSpec(file.create_memory, Layer.FILE, Offered.ON_REQUEST),
    A.DECLARE_NO_MEMORY: RepairSpec(
        file.declare_no_memory, Layer.FILE, Offered.ON_REQUEST, lights.light_clears_by_files
    ),
    A.RESTORE_MEMORY: RepairSpec(
        file.restore_memory,
        Layer.FILE,
        Offered.ON_REQUEST,
        lights.text_is_back,
        F.ONLY_BY_NAME | F.SHOWS_DIFFS | F.BY_WORDS,
    ),
    A.CORRECT_PASSAGE: _edit(edits.correct_passage, F.BY_PLACE | F.INSTANT),
    A.TAKE_BACK: _edit(take_back.take_back, F.INSTANT),
    A.EDIT_FILE: _edit(edits.edit_file, F.SHOWS_DIFFS | F.INSTANT),
    A.TIDY_MEMORY: _edit(tidy.tidy_memory, F.SHOWS_DIFFS),
    A.FORGET_PASSAGE: _edit(forget_passage.forget_passage, F.GRAVE | F.BY_PLACE),
    A.FORGET_WORDS: _edit(forget_words.forget_words, F.GRAVE | F.SHOWS_DIFFS | F.EVERY_AGENT),
    A.DISMISS_LOSS: RepairSpec(restore.dismiss_loss, Layer.FILE, proof=lights.loss_is_dismissed),
    A.REPLACE_ALIAS: RepairSpec(file.replace_alias, Layer.FILE),
    A.CONVERT_TEXT: RepairSpec(file.convert_text, Layer.FILE, flags=F.SHOWS_DIFFS),
    A.UNLINK_NOTES: RepairSpec(notes_folder.unlink_notes, Layer.WRITE, Offered.ON_REQUEST),
    A.RESTORE_RECORD: RepairSpec(
        records.restore_record, Layer.WRITE, Offered.FOR_A_RECORD, flags=F.SHOWS_DIFFS
    ),
    A.ACCEPT_RECORD: RepairSpec(records.accept_record, Layer.WRITE, Offered.FOR_A_RECORD),
    A.SAVE_RECORD: RepairSpec(records.save_record, Layer.WRITE, Offered.ON_REQUEST),
    A.RENEW_RECORD: RepairSpec(records.renew_record, Layer.WRITE, Offered.ON_REQUEST),
    A.RETIRE_RECORD: RepairSpec(records.retire_record, Layer.WRITE, Offered.ON_REQUEST),
    A.MOVE_RECORD: RepairSpec(records.move_record, Layer.DECISION, Offered.FOR_A_RECORD, flags=F.ASKS_MODEL),
    A.REMEMBER: _edit(remember.remember, F.INSTANT),
    A.TELL_TO_WRITE: _chat_setting(chats.tell_to_write, instruction_in_place),
    A.STOP_TIMED_RESETS: _chat_setting(chats.stop_timed_resets),
    A.SAVE_AT_RESET: _chat_setting(chats.save_at_reset),
    A.SAVE_BEFORE_SUMMARY: _chat_setting(chats.save_before_summary),
    A.RECALL_ACROSS_CHATS: _chat_setting(chats.recall_across_chats),
    A.RAISE_BUDGET: RepairSpec(startup.raise_budget, Layer.BOOTSTRAP),
    A.CURATE_MEMORY: RepairSpec(startup.curate_memory, Layer.BOOTSTRAP, Offered.ON_REQUEST),
    A.ENABLE_BOOTSTRAP: RepairSpec(startup.enable_bootstrap, Layer.BOOTSTRAP),
    A.SET_MARKER_ASIDE: RepairSpec(startup.set_marker_aside, Layer.BOOTSTRAP, Offered.ANY_TIME),
    A.REVIEW_AND_TRUST: RepairSpec(
        trust.review_and_trust, Layer.BOOTSTRAP, Offered.ON_REQUEST, flags=F.IS_REVIEW
    ),
    A.STOP_DREAMING: RepairSpec(trust.stop_dreaming, Layer.BOOTSTRAP, Offered.ON_REQUEST),
    A.CLOSE_LEAK: RepairSpec(
        scope.close_leak, Layer.SCOPE, proof=lights.light_clears_by_files, flags=F.GRAVE
    ),
    A.CLOSE_GROUP_SEARCH: RepairSpec(
        scope.close_group_search, Layer.SCOPE, Offered.ON_REQUEST, lights.groups_are_closed, F.GRAVE
    ),
    A.ACCEPT_GROUP_SEARCH: RepairSpec(
        scope.accept_group_search, Layer.SCOPE, Offered.ON_REQUEST, lights.groups_are_trusted, F.GRAVE
    ),
    A.SYNC_INDEX: RepairSpec(index.sync_index, Layer.INDEX),
    A.REBUILD_INDEX: RepairSpec(index.rebuild_index, Layer.INDEX),
    A.ADOPT_NOTES: RepairSpec(index.adopt_notes, Layer.INDEX, flags=F.COPIES),
    A.DISMISS_NOTES: RepairSpec(index.dismiss_notes, Layer.INDEX, proof=lights.light_clears_by_files),
    A.RELIST_FOLDER: RepairSpec(index.relist_folder, Layer.INDEX, proof=lights.folder_is_settled),
    A.DROP_FOLDER: RepairSpec(index.drop_folder, Layer.INDEX, proof=lights.folder_is_dropped),
    A.ENABLE_SEARCH: RepairSpec(search.enable_search, Layer.SEARCH),
    A.USE_KEYWORD_SEARCH: RepairSpec(search.use_keyword_search, Layer.SEARCH),
    A.ALLOW_PLUGIN: RepairSpec(
        search.allow_plugin, Layer.SEARCH, Offered.ON_REQUEST, setting_in_force, F.HAS_A_PRICE
    ),
    A.RESTART_GATEWAY: RepairSpec(search.restart_gateway, Layer.SEARCH),
    A.TUNE_SEARCH: RepairSpec(search.tune_search, Layer.SEARCH),
    A.KEEP_PASSAGE: RepairSpec(search.keep_passage, Layer.SEARCH, flags=F.COPIES),
    A.KEEP_NOTES_FINDABLE: RepairSpec(
        old_notes.keep_notes_findable,
        Layer.SEARCH,
        Offered.ON_REQUEST,
        notes_come_back,
        F.HAS_A_PRICE | F.TESTS_RECALL,
    ),
    A.LET_NOTES_FADE: RepairSpec(
        old_notes.let_notes_fade, Layer.SEARCH, Offered.ON_REQUEST, notes_may_fade, F.GRAVE
    ),
    A.RESTORE_BACKUP: RepairSpec(
        restore_backup, None, Offered.ALWAYS, backup_is_back, F.TESTS_RECALL | F.SHOWS_DIFFS
    ),
    A.ADD_AGENTS: RepairSpec(add_agents, None, Offered.ALWAYS, setting_in_force),
    A.KEEP_ARRIVING: RepairSpec(keep_arriving, None, Offered.ANY_TIME, passages_are_kept, F.SHOWS_DIFFS),
    A.MARK_SUPERSEDED: RepairSpec(search.mark_superseded, Layer.SEARCH),
}


def has_flag(action: Action | None, flag: RepairFlag) -> bool:
    return action is not None and flag in SPECS[action].flags
