"""The words for every repair."""

from msgspec import Struct

from memlight.model.language import _
from memlight.model.vocabulary import Action


class ActionEntry(Struct, frozen=True):
    title: str
    explanation: str
    is_suggested: bool = True  # or it has a price or is the owner's choice, and is only offered


ACTIONS = {
    Action.POINT_WORKSPACE: ActionEntry(
        _("Use the folder with the memory"),
        _("Memlight can send the agent back to its memory, with the notes that it wrote since."),
    ),
    Action.MIGRATE_WORKSPACE: ActionEntry(
        _("Copy the memory over"),
        _("Memlight can copy the files into the folder now in use, after you have seen both sides."),
    ),
    Action.CONFIRM_WORKSPACE: ActionEntry(
        _("This folder is right"), _("You can tell Memlight that the folder now in use is the right one.")
    ),
    Action.CREATE_MEMORY: ActionEntry(_("Create MEMORY.md"), _("Memlight can start a new, empty one.")),
    Action.RESTORE_MEMORY: ActionEntry(
        _("Bring the memory back"),
        _("Memlight can put it back from a copy, beside what was written since."),
    ),
    Action.CORRECT_PASSAGE: ActionEntry(
        _("Correct the passage"), _("You can replace one passage with your own words, or take it out.")
    ),
    Action.EDIT_FILE: ActionEntry(
        _("Save your changes"),
        _("Memlight can save what you changed, beside what the agent wrote meanwhile."),
    ),
    Action.TAKE_BACK: ActionEntry(
        _("Take the change back"),
        _("Memlight can put one passage back as it was, beside what was written since."),
    ),
    Action.TIDY_MEMORY: ActionEntry(
        _("Tidy up"), _("Memlight can take out repeated lines, and scraps that OpenClaw added overnight.")
    ),
    Action.FORGET_PASSAGE: ActionEntry(
        _("Forget it for good"),
        _("Memlight can take a key or passage out of the memory and out of its own copies."),
    ),
    Action.FORGET_WORDS: ActionEntry(
        _("Forget or replace everywhere"),
        _("Memlight can find every passage with a name or a value, and take it out or replace the words."),
    ),
    Action.DISMISS_LOSS: ActionEntry(
        _("I meant to delete it"),
        _("You can tell Memlight that this text was meant to go."),
        is_suggested=False,
    ),
    Action.DECLARE_NO_MEMORY: ActionEntry(
        _("Go without MEMORY.md"),
        _("You can tell Memlight that this agent is meant to work without MEMORY.md."),
    ),
    Action.REPLACE_ALIAS: ActionEntry(
        _("Replace it with a real file"),
        _("Memlight can put a real copy in its place. What it points to stays as it is."),
    ),
    Action.CONVERT_TEXT: ActionEntry(
        _("Save it as plain text"), _("Memlight can save the same words in the form that OpenClaw reads.")
    ),
    Action.UNLINK_NOTES: ActionEntry(
        _("Use a real folder for the notes"),
        _("Memlight can put a real folder with the same notes in place of the link."),
    ),
    Action.ALLOW_PLUGIN: ActionEntry(
        _("Allow the plugin"), _("You can let it read the chats, so that it recalls what fits.")
    ),
    Action.SET_MARKER_ASIDE: ActionEntry(
        _("Set the old file aside"), _("Memlight can rename that file. It holds none of the memory.")
    ),
    Action.RESTORE_RECORD: ActionEntry(
        _("Write it again"), _("Memlight can write it again, as you meant it.")
    ),
    Action.ACCEPT_RECORD: ActionEntry(
        _("Accept the change"), _("You can accept the change, and track the text as it is now.")
    ),
    Action.CLOSE_LEAK: ActionEntry(
        _("Switch group chats off"),
        _("Memlight can switch off this agent’s group chats."),
        is_suggested=False,
    ),
    Action.CLOSE_GROUP_SEARCH: ActionEntry(
        _("Close the memory to groups"),
        _("Memlight can take the tools that reach the memory away from those groups."),
        is_suggested=False,
    ),
    Action.ACCEPT_GROUP_SEARCH: ActionEntry(
        _("I trust these groups"),
        _("You can tell Memlight that everyone in a group may know the memory."),
        is_suggested=False,
    ),
    Action.REVIEW_AND_TRUST: ActionEntry(
        _("Review and trust"),
        _("Review the text. If all of it is yours, Memlight has OpenClaw trust it again."),
    ),
    Action.STOP_DREAMING: ActionEntry(
        _("Stop the nightly additions"),
        _("Memlight can stop the nightly additions that make OpenClaw distrust MEMORY.md."),
        is_suggested=False,
    ),
    Action.ENABLE_BOOTSTRAP: ActionEntry(
        _("Let chats load it"), _("Memlight can correct the permission or setting that blocks the file.")
    ),
    Action.CURATE_MEMORY: ActionEntry(
        _("Move sections to a note"),
        _("Memlight can move sections that you choose to a note, where search finds them."),
    ),
    Action.RAISE_BUDGET: ActionEntry(
        _("Raise the size limit"),
        _("Memlight can raise the size limit. Each reply then costs a little more."),
    ),
    Action.SYNC_INDEX: ActionEntry(_("Update the index"), _("Memlight can have OpenClaw update the index.")),
    Action.REBUILD_INDEX: ActionEntry(
        _("Rebuild the index"), _("Memlight can have OpenClaw rebuild the index from all of the notes.")
    ),
    Action.ADOPT_NOTES: ActionEntry(
        _("Make them searchable"), _("Memlight can make searchable copies of them. The originals stay.")
    ),
    Action.DISMISS_NOTES: ActionEntry(
        _("Leave them as they are"), _("You can tell Memlight to stop warning about these files.")
    ),
    Action.RELIST_FOLDER: ActionEntry(
        _("Search the folder again"),
        _("Memlight can list a dropped folder for search again."),
        is_suggested=False,
    ),
    Action.DROP_FOLDER: ActionEntry(
        _("I meant to drop it"),
        _("You can tell Memlight that search is meant to go without a folder."),
        is_suggested=False,
    ),
    Action.ENABLE_SEARCH: ActionEntry(
        _("Switch search on"), _("Memlight can switch search on for this agent.")
    ),
    Action.USE_KEYWORD_SEARCH: ActionEntry(
        _("Settle for exact words"),
        _("If exact words are enough for you, Memlight can settle for them. That is free."),
    ),
    Action.RESTART_GATEWAY: ActionEntry(
        _("Restart OpenClaw"),
        _("Memlight can restart OpenClaw, so that it uses the settings as they are now."),
    ),
    Action.TUNE_SEARCH: ActionEntry(
        _("Correct the search settings"),
        _("Memlight can correct the search setting that is at fault."),
    ),
    Action.KEEP_NOTES_FINDABLE: ActionEntry(
        _("Keep notes findable"),
        _("Memlight can keep undated copies of the daily notes, which do not fade."),
    ),
    Action.LET_NOTES_FADE: ActionEntry(
        _("Let them fade"), _("You can tell Memlight that old notes are meant to fade."), is_suggested=False
    ),
    Action.KEEP_PASSAGE: ActionEntry(
        _("Keep it from fading"),
        _("Memlight can copy the passage to a note with no date, which does not fade from search."),
    ),
    Action.MARK_SUPERSEDED: ActionEntry(
        _("Mark the older note as outdated"),
        _("Memlight can mark the older note as outdated."),
    ),
    Action.MOVE_RECORD: ActionEntry(
        _("Move it to the top of MEMORY.md"),
        _("Memlight can move the decision to where every new chat starts with it."),
    ),
    Action.SAVE_RECORD: ActionEntry(
        _("Save the decision"),
        _("You can write or reword a decision, and Memlight saves it where the agent reads it."),
    ),
    Action.REMEMBER: ActionEntry(
        _("Remember this"), _("Memlight can save your words, and prove that the agent gets them.")
    ),
    Action.TELL_TO_WRITE: ActionEntry(
        _("Tell it to take notes"),
        _("Memlight can tell the agent, at the top of AGENTS.md, to write things down."),
    ),
    Action.STOP_TIMED_RESETS: ActionEntry(
        _("Let chats go on"),
        _("Memlight can stop OpenClaw from starting chats afresh every day, or after a pause."),
    ),
    Action.SAVE_AT_RESET: ActionEntry(
        _("Save the end of each chat"),
        _("Memlight can have OpenClaw keep a chat’s last messages when it starts afresh."),
    ),
    Action.SAVE_BEFORE_SUMMARY: ActionEntry(
        _("Let it take notes first"),
        _("Memlight can let the agent take notes before a long chat is shortened."),
    ),
    Action.RECALL_ACROSS_CHATS: ActionEntry(
        _("Let your chats recall each other"),
        _("Where all private chats are yours, Memlight can let each draw on the others."),
    ),
    Action.RESTORE_BACKUP: ActionEntry(
        _("Restore from the backup"), _("Memlight can add what a backup has and the memory lacks.")
    ),
    Action.ADD_AGENTS: ActionEntry(
        _("Add the missing agents"), _("Memlight can add the agents of a backup that this OpenClaw lacks.")
    ),
    Action.KEEP_ARRIVING: ActionEntry(
        _("Keep these passages"),
        _("Memlight can put what an update cuts off where chats still start with it."),
    ),
    Action.RENEW_RECORD: ActionEntry(
        _("Renew the decision"), _("You can renew it with a later end date, or with none.")
    ),
    Action.RETIRE_RECORD: ActionEntry(
        _("Retire it"), _("Memlight can mark it as no longer in force, and stop tracking it.")
    ),
}


def may_lead(action: Action) -> bool:
    return ACTIONS[action].is_suggested
