"""The words for every repair."""

from msgspec import Struct

from memlight.model.language import _
from memlight.model.vocabulary import Action


class ActionEntry(Struct, frozen=True):
    title: str
    explanation: str


ACTIONS = {
    Action.POINT_WORKSPACE: ActionEntry(
        _("Use the folder with the memory"),
        _("Points the agent at the intended folder, and takes along notes that it has written since."),
    ),
    Action.MIGRATE_WORKSPACE: ActionEntry(
        _("Copy the memory over"),
        _("Copies the files into the folder now in use, after you have reviewed both sides."),
    ),
    Action.CONFIRM_WORKSPACE: ActionEntry(
        _("This folder is right"), _("Tells Memlight that the folder now in use is the intended one.")
    ),
    Action.CREATE_MEMORY: ActionEntry(_("Create MEMORY.md"), _("Starts a new file that holds only a title.")),
    Action.RESTORE_MEMORY: ActionEntry(
        _("Bring MEMORY.md back"), _("Restores it from a misnamed file or an earlier copy.")
    ),
    Action.DECLARE_NO_MEMORY: ActionEntry(
        _("This agent has none"), _("Tells Memlight that this agent is meant to work without MEMORY.md.")
    ),
    Action.REPLACE_ALIAS: ActionEntry(
        _("Replace it with a real file"),
        _("Puts a regular copy in its place. What it pointed to stays as it is."),
    ),
    Action.CONVERT_TEXT: ActionEntry(
        _("Save as plain UTF-8"), _("Keeps the words and changes only the encoding.")
    ),
    Action.RESTORE_RECORD: ActionEntry(
        _("Write the record again"), _("Puts back the version that you meant to keep.")
    ),
    Action.ACCEPT_RECORD: ActionEntry(
        _("Accept the change"), _("Tracks the record as it now stands on disk.")
    ),
    Action.CLOSE_LEAK: ActionEntry(_("Close the leak"), _("Switches off this agent’s group chats.")),
    Action.REVIEW_AND_TRUST: ActionEntry(
        _("Review and trust"),
        _("Shows you the text. If you say that it is yours, OpenClaw’s own tools clear the mark."),
    ),
    Action.STOP_DREAMING: ActionEntry(
        _("Stop the nightly additions"),
        _("Keeps OpenClaw’s dreaming from adding to MEMORY.md, which is what costs the file its trust."),
    ),
    Action.ENABLE_BOOTSTRAP: ActionEntry(
        _("Let sessions load it"), _("Corrects the permission or setting that blocks the file.")
    ),
    Action.CURATE_MEMORY: ActionEntry(
        _("Move sections to a note"),
        _("Moves the ticked sections to a searchable note, word for word, and leaves a pointer."),
    ),
    Action.RAISE_BUDGET: ActionEntry(
        _("Raise the budget"),
        _("Lets this agent receive more at startup. Every turn then costs a little more."),
    ),
    Action.SYNC_INDEX: ActionEntry(_("Update the index"), _("Has OpenClaw index the files that changed.")),
    Action.REBUILD_INDEX: ActionEntry(
        _("Rebuild the index"), _("Has OpenClaw index every memory file anew.")
    ),
    Action.ADOPT_NOTES: ActionEntry(
        _("Make them searchable"), _("Copies the notes to names that OpenClaw indexes. The originals stay.")
    ),
    Action.DISMISS_NOTES: ActionEntry(_("They are not notes"), _("Stops warning about these files.")),
    Action.ENABLE_SEARCH: ActionEntry(_("Switch search on"), _("Lets this agent search its notes.")),
    Action.USE_KEYWORD_SEARCH: ActionEntry(
        _("Search by keywords"),
        _("Searches by exact words on purpose. That needs no provider and sends nothing."),
    ),
    Action.RESTART_GATEWAY: ActionEntry(
        _("Restart the gateway"), _("Has OpenClaw’s gateway start again with the settings as they are now.")
    ),
    Action.TUNE_SEARCH: ActionEntry(
        _("Correct the search settings"),
        _("Changes what is searched, or how words are split, for this agent."),
    ),
    Action.KEEP_PASSAGE: ActionEntry(
        _("Keep it from fading"), _("Copies the passage to an undated note, which search does not rank down.")
    ),
    Action.MARK_SUPERSEDED: ActionEntry(
        _("Mark the older note superseded"),
        _("Labels the older copy, and takes the record’s id off it so that it no longer answers for it."),
    ),
    Action.MOVE_RECORD: ActionEntry(
        _("Move it to the top of MEMORY.md"), _("Puts the record where every new session receives it.")
    ),
    Action.SAVE_RECORD: ActionEntry(
        _("Write the decision"), _("Saves a new or reworded decision as Markdown.")
    ),
    Action.RENEW_RECORD: ActionEntry(_("Renew the decision"), _("Gives it a new expiry date.")),
    Action.RETIRE_RECORD: ActionEntry(
        _("Retire the record"), _("Marks a decision as no longer in force, and stops tracking it.")
    ),
}
