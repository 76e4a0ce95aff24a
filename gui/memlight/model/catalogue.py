"""The words for every layer, light, state and reason. The window, command line and manual all read them."""

from msgspec import Struct

from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Action, Layer, Light, Reason, State
from memlight.model.vocabulary import Action as A


class LayerEntry(Struct, frozen=True):
    title: str
    question: str
    working: str
    not_in_use: str = _("This agent does not use it.")


class StateEntry(Struct, frozen=True):
    layer: Layer
    light: Light
    title: str
    impact: str
    verification: str
    actions: tuple[A, ...] = ()
    advice: str = ""  # what to do where Memlight has no repair to offer


class ReasonEntry(Struct, frozen=True):
    why: str
    next_test: str
    calm: bool = False  # nothing went wrong: it has only not been looked at
    has_cause: bool = False  # the next step makes sense only after the check's own sentence


LIGHTS = {
    Light.PASS: _("Working"),
    Light.WARN: _("Needs attention"),
    Light.FAIL: _("Problem"),
    Light.UNKNOWN: _("Unknown"),
    Light.NOT_APPLICABLE: _("Not in use"),
}

LAYERS = {
    Layer.WORKSPACE: LayerEntry(
        _("Workspace"),
        _("Is the agent looking in the folder with its memory?"),
        _("The agent looks in the right folder."),
    ),
    Layer.FILE: LayerEntry(
        _("File"),
        _("Is its memory file, MEMORY.md, there and readable?"),
        _("Its memory file, MEMORY.md, is there and readable."),
        _("You said that this agent has no MEMORY.md."),
    ),
    Layer.WRITE: LayerEntry(
        _("Write"),
        _("Does what is saved stay saved?"),
        _("What is saved stays saved."),
        _("You are not tracking any decision or passage."),
    ),
    Layer.SCOPE: LayerEntry(
        _("Scope"),
        _("Does private memory stay in private chats?"),
        _("MEMORY.md stays in your private chats."),
        _("You said that this agent has no MEMORY.md."),
    ),
    Layer.BOOTSTRAP: LayerEntry(
        _("Startup"),
        _("Does a new chat start with all of MEMORY.md?"),
        _("A new chat starts with all of MEMORY.md."),
        _("This kind of chat starts without MEMORY.md."),
    ),
    Layer.INDEX: LayerEntry(
        _("Index"),
        _("Does search know the latest notes?"),
        _("Search knows all of the latest notes."),
        _("Search is switched off, so it takes in no notes."),
    ),
    Layer.SEARCH: LayerEntry(
        _("Search"),
        _("Does a search find the right note?"),
        _("A search finds the right note."),
    ),
    Layer.DECISION: LayerEntry(
        _("Decision"),
        _("Does a new chat know your rules when it is asked?"),
        _("A new chat knew the rule when it was asked."),
        _("Decisions are tested in private chats only."),
    ),
}

_CANARY = _("A test search finds the right note.")
_FRESH = _("Search knows the latest notes, and a test search finds the right one.")
_READ_BACK = _("The text is in its file, exactly as you meant it.")
_TRUSTED = _("A new chat starts with the file, and still will after the agent’s next save.")
_WHOLE = _("A new chat starts with all of MEMORY.md.")
_ANCHOR = _("The same search now finds the right note.")
_OBEYED = _("A new chat answers every test question correctly.")

STATES = {
    State.WRONG_WORKSPACE: StateEntry(
        Layer.WORKSPACE,
        Light.FAIL,
        _("The agent is looking in the wrong folder"),
        _("Its memory is in another folder, so every chat starts without it."),
        _("A new chat uses the folder with the memory."),
        (A.POINT_WORKSPACE, A.MIGRATE_WORKSPACE, A.CONFIRM_WORKSPACE),
    ),
    State.STORAGE_NOT_DURABLE: StateEntry(
        Layer.WORKSPACE,
        Light.WARN,
        _("The memory is in a temporary place"),
        _("A restart or a clean-up can erase everything that the agent remembers."),
        _("The agent’s folder is in a place that survives a restart."),
        advice=_("Move the agent’s folder to a permanent place, then check again."),
    ),
    State.MISSING_ON_DISK: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("MEMORY.md is missing"),
        _("Every chat starts without long-term memory, and OpenClaw does not say so."),
        _("A new chat starts with MEMORY.md."),
        (A.RESTORE_MEMORY, A.CREATE_MEMORY, A.DECLARE_NO_MEMORY),
    ),
    State.UNSUPPORTED_FILE_TYPE: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("MEMORY.md is not an ordinary file"),
        _("It is a link, an alias or a folder. OpenClaw skips those, so the agent gets none of it."),
        _("It is an ordinary file, and a new chat starts with it."),
        (A.REPLACE_ALIAS, A.RESTORE_MEMORY),
    ),
    State.UNREADABLE_TEXT: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("MEMORY.md is saved in a form that OpenClaw garbles"),
        _("The agent gets damaged text, although the file may look fine to you."),
        _("A new chat gets the text undamaged."),
        (A.CONVERT_TEXT, A.RESTORE_MEMORY),
    ),
    State.MEMORY_LOST: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("Some of the memory has been lost"),
        _("Text that the agent had saved was overwritten or deleted, so it no longer knows it."),
        _("The text is back in its file, and a new chat gets the memory."),
        (A.RESTORE_MEMORY, A.DISMISS_LOSS),
    ),
    State.NOT_STARTED: StateEntry(
        Layer.FILE,
        Light.NOT_APPLICABLE,
        _("This agent is new, and has no long-term memory yet"),
        _("That is normal. It starts MEMORY.md when it first has something to keep."),
        _("A new chat starts with MEMORY.md."),
        advice=_("Ask the agent to remember something, then check again."),
    ),
    State.WRITE_MISSING: StateEntry(
        Layer.WRITE,
        Light.FAIL,
        _("Something that you track has vanished"),
        _("It is in none of the memory files, so the agent cannot know of it."),
        _READ_BACK,
        (A.RESTORE_RECORD, A.RETIRE_RECORD),
    ),
    State.WRITE_MISMATCH: StateEntry(
        Layer.WRITE,
        Light.FAIL,
        _("Something that you track has been changed"),
        _("The agent reads something other than what you meant to keep."),
        _READ_BACK,
        (A.RESTORE_RECORD, A.ACCEPT_RECORD),
    ),
    State.WORKSPACE_READ_ONLY: StateEntry(
        Layer.WRITE,
        Light.WARN,
        _("The agent cannot save new memories"),
        _("It can read what is there, but what it learns from now on is lost."),
        _("A test note can be written and read back."),
        advice=_("If you did not mean that, let the agent write to its folder, then check again."),
    ),
    State.WRITE_FAILING: StateEntry(
        Layer.WRITE,
        Light.WARN,
        _("Something that the agent tried to save is in no file"),
        _("It may have answered that it would remember, but a new chat will not know."),
        _("What the agent saves reaches a memory file."),
        (A.UNLINK_NOTES,),
        advice=_("Look at what is unsaved, and save or dismiss it."),
    ),
    State.SCOPE_EXCLUDED: StateEntry(
        Layer.SCOPE,
        Light.NOT_APPLICABLE,
        _("This kind of chat goes without private memory, by design"),
        _("MEMORY.md stays out of group chats and background jobs. That protects you."),
        _("A private chat starts with MEMORY.md, and a shared one does not."),
        advice=_("There is nothing to do."),
    ),
    State.SCOPE_LEAK: StateEntry(
        Layer.SCOPE,
        Light.FAIL,
        _("Private memory reaches a group chat"),
        _("Other people can get the agent to repeat what is in MEMORY.md."),
        _("Group chats no longer get MEMORY.md."),
        (A.CLOSE_LEAK,),
        _("Update OpenClaw, or give group chats an agent with no private memory, then check again."),
    ),
    State.OPEN_TO_STRANGERS: StateEntry(
        Layer.SCOPE,
        Light.WARN,
        _("Anyone can start a chat that gets private memory"),
        _("OpenClaw counts every direct chat as private, so a stranger can ask what is in MEMORY.md."),
        _("Only people whom you have approved can write to the agent directly."),
        advice=_("If you did not mean that, let only people you approve write to it, then check again."),
    ),
    State.SEARCHABLE_IN_GROUPS: StateEntry(
        Layer.SCOPE,
        Light.WARN,
        _("A group chat can look up private memory"),
        _("It starts without MEMORY.md, but people there can have the agent search or read it."),
        _("OpenClaw gives those groups no tool that reaches the memory."),
        (A.CLOSE_GROUP_SEARCH, A.ACCEPT_GROUP_SEARCH),
        _("Close it to those groups in the Scope light, or say that you trust them. Then check again."),
    ),
    State.BOOTSTRAP_UNTRUSTED: StateEntry(
        Layer.BOOTSTRAP,
        Light.FAIL,
        _("The agent no longer reads MEMORY.md"),
        _("The file is intact, but OpenClaw has stopped trusting it and leaves it out of every chat."),
        _TRUSTED,
        (A.REVIEW_AND_TRUST, A.STOP_DREAMING),
    ),
    State.BOOTSTRAP_LOAD_FAILURE: StateEntry(
        Layer.BOOTSTRAP,
        Light.FAIL,
        _("New chats start without MEMORY.md"),
        _("The file is there, but something keeps OpenClaw from loading it."),
        _("A new chat starts with MEMORY.md."),
        (A.ENABLE_BOOTSTRAP, A.CURATE_MEMORY, A.SET_MARKER_ASIDE),
        _("Open the Startup light to see what blocks it. Correct that, then check again."),
    ),
    State.BOOTSTRAP_TRUNCATED: StateEntry(
        Layer.BOOTSTRAP,
        Light.FAIL,
        _("Part of MEMORY.md never reaches the agent"),
        _("The file is too long, so OpenClaw cuts out the middle."),
        _WHOLE,
        (A.RAISE_BUDGET, A.CURATE_MEMORY),
    ),
    State.TRUST_AT_RISK: StateEntry(
        Layer.BOOTSTRAP,
        Light.WARN,
        _("The agent is about to stop reading a memory file"),
        _("Someone else has changed it, so OpenClaw stops trusting it after the agent’s next save."),
        _TRUSTED,
        (A.REVIEW_AND_TRUST, A.STOP_DREAMING),
    ),
    State.BOOTSTRAP_PARTIAL: StateEntry(
        Layer.BOOTSTRAP,
        Light.WARN,
        _("New chats miss some of their instructions or notes"),
        _("Part of a file that every chat should start with is cut, garbled or held back."),
        _("A new chat starts with each of its files whole."),
        (A.RAISE_BUDGET, A.REVIEW_AND_TRUST, A.ENABLE_BOOTSTRAP),
        _("The Startup light names each file and what to do. Do that, then check again."),
    ),
    State.BOOTSTRAP_NEAR_LIMIT: StateEntry(
        Layer.BOOTSTRAP,
        Light.WARN,
        _("MEMORY.md has nearly reached its size limit"),
        _("Nothing is lost yet. A little more text, and OpenClaw cuts out the middle."),
        _WHOLE,
        (A.RAISE_BUDGET, A.CURATE_MEMORY),
    ),
    State.SEARCH_STALE: StateEntry(
        Layer.INDEX,
        Light.FAIL,
        _("Search does not know the latest notes"),
        _("Its index is out of date, so the agent misses new notes or finds text that is gone."),
        _FRESH,
        (A.SYNC_INDEX, A.REBUILD_INDEX, A.RELIST_FOLDER, A.DROP_FOLDER),
    ),
    State.INDEX_INVALID: StateEntry(
        Layer.INDEX,
        Light.FAIL,
        _("Search cannot use its index of the notes"),
        _("The index was made with other settings or is damaged, so searches come back empty."),
        _FRESH,
        (A.REBUILD_INDEX, A.RELIST_FOLDER, A.DROP_FOLDER),
        _("Do not delete the damaged file: it also holds chats. Restore a backup, then check again."),
    ),
    State.NOTES_IGNORED: StateEntry(
        Layer.INDEX,
        Light.WARN,
        _("OpenClaw skips some notes"),
        _("Because of their name, place or kind, search never finds them."),
        _("Search knows them."),
        (A.ADOPT_NOTES, A.DISMISS_NOTES, A.RELIST_FOLDER, A.DROP_FOLDER),
    ),
    State.NOTES_GARBLED: StateEntry(
        Layer.INDEX,
        Light.WARN,
        _("Some notes reach the agent garbled"),
        _("Their characters are broken or in an old encoding, so search does not find those words."),
        _("Search has the note’s words undamaged."),
        (A.CONVERT_TEXT, A.DISMISS_NOTES),
    ),
    State.SEARCH_UNAVAILABLE: StateEntry(
        Layer.SEARCH,
        Light.UNKNOWN,
        _("The agent cannot search its notes now"),
        _("Until search works, the agent remembers only what a chat starts with."),
        _CANARY,
        (A.ENABLE_SEARCH, A.RESTART_GATEWAY, A.USE_KEYWORD_SEARCH),
    ),
    State.PLUGIN_NOT_ALLOWED: StateEntry(
        Layer.SEARCH,
        Light.WARN,
        _("The memory plugin is not allowed into chats"),
        _("It keeps its memories, but adds none to a chat, and notes nothing new by itself."),
        _("OpenClaw runs with the plugin allowed to read chats."),
        (A.ALLOW_PLUGIN,),
    ),
    State.RETRIEVAL_MISS: StateEntry(
        Layer.SEARCH,
        Light.FAIL,
        _("Search does not find what is there"),
        _("The note is saved and indexed, yet a search comes back without it."),
        _ANCHOR,
        (A.TUNE_SEARCH, A.KEEP_PASSAGE, A.REBUILD_INDEX),
    ),
    State.WRONG_ANCHOR: StateEntry(
        Layer.SEARCH,
        Light.FAIL,
        _("Search finds the wrong note first"),
        _("An older note or an old chat comes before the right one, so the agent may act on that."),
        _ANCHOR,
        (A.MARK_SUPERSEDED, A.TUNE_SEARCH, A.KEEP_PASSAGE),
    ),
    State.KEYWORD_ONLY: StateEntry(
        Layer.SEARCH,
        Light.WARN,
        _("Search finds exact words only"),
        _("Search by meaning needs a service such as OpenAI, and OpenClaw has none that works."),
        _CANARY,
        (A.USE_KEYWORD_SEARCH,),
        _("Give OpenClaw a key for such a service, then check again."),
    ),
    State.NOTES_FADED: StateEntry(
        Layer.SEARCH,
        Light.WARN,
        _("Older notes no longer come back"),
        _("OpenClaw ranks a daily note lower the older it is. After a month or two, searches pass it over."),
        _("Searches bring the older notes back, and the recent ones no less often."),
        (A.KEEP_NOTES_FINDABLE, A.LET_NOTES_FADE),
    ),
    State.RESTART_UNVERIFIED: StateEntry(
        Layer.DECISION,
        Light.UNKNOWN,
        _("No new chat has been tested yet"),
        _("Whether a new chat knows your rules is not known."),
        _OBEYED,
    ),
    State.CONTINUITY_FAILED: StateEntry(
        Layer.DECISION,
        Light.FAIL,
        _("A new chat does not know a decision"),
        _("The agent may do what you have told it not to."),
        _OBEYED,
        (A.MOVE_RECORD, A.SAVE_RECORD, A.RETIRE_RECORD),
        _("Even a simple test decision failed. Choose a more capable model, then check again."),
    ),
    State.APPROVAL_EXPIRED: StateEntry(
        Layer.DECISION,
        Light.WARN,
        _("A decision has expired"),
        _("The agent still remembers it, and does not know whether it holds."),
        _OBEYED,
        (A.RENEW_RECORD, A.RETIRE_RECORD),
    ),
}

_AGAIN = _("That often passes in a moment, so check again.")
_ASK = _("Press Check to be sure.")

REASONS = {
    Reason.NOT_CHECKED: ReasonEntry(
        _("Not checked yet."),
        _("Press Check to see what a new chat really gets, and what a search finds."),
        calm=True,
    ),
    Reason.NOTHING_YET: ReasonEntry(
        _("The agent is too new to be tested."), _("Talk to it for a while, then check again."), calm=True
    ),
    Reason.OUT_OF_DATE: ReasonEntry(
        _("Files or settings have changed since the last test."), _ASK, calm=True
    ),
    Reason.EARLIER_LAYER: ReasonEntry(
        _("Waiting for a light above."), _("Deal with the light above first."), calm=True
    ),
    Reason.INDEXING: ReasonEntry(
        _("Search is still taking in a recent change."), _("Check again in a minute."), calm=True
    ),
    Reason.OPENCLAW_NOT_FOUND: ReasonEntry(
        _("The OpenClaw program was not found."), _("Show Memlight where the program is.")
    ),
    Reason.AGENT_NOT_FOUND: ReasonEntry(
        _("OpenClaw has no such agent."), _("Choose another agent, or check again.")
    ),
    Reason.VERSION_NOT_UNDERSTOOD: ReasonEntry(
        _("Memlight knows too little of this OpenClaw version."), _ASK
    ),
    Reason.CONFIG_UNREADABLE: ReasonEntry(
        _("OpenClaw’s settings cannot be used."),
        _("Correct the settings file, then check again."),
        has_cause=True,
    ),
    Reason.SETTING_NOT_UNDERSTOOD: ReasonEntry(
        _("A setting is written in a form that Memlight cannot read."),
        _("Write it in a plainer form, then check again."),
        has_cause=True,
    ),
    Reason.RUNS_ELSEWHERE: ReasonEntry(
        _("This agent runs on another computer or in a container."),
        _("Add its machine, and Memlight checks it there."),
    ),
    Reason.UNREACHABLE: ReasonEntry(
        _("Memlight could not get to the agent’s machine."),
        _("Correct the cause that is named, then check again."),
    ),
    Reason.DISK_FULL: ReasonEntry(_("The disk is full."), _("Free some space, then check again.")),
    Reason.FILE_UNREADABLE: ReasonEntry(
        _("A file or folder could not be read."), _("Correct that, then check again."), has_cause=True
    ),
    Reason.LEDGER_UNUSABLE: ReasonEntry(
        _("Memlight cannot tell whether any of the memory has been lost."), _("Check again in a minute.")
    ),
    Reason.INDEX_UNREADABLE: ReasonEntry(
        _("The search index could not be read."), _("Check again in a minute.")
    ),
    Reason.FOLDER_UNLISTED: ReasonEntry(
        _("A folder of notes is no longer listed for search."),
        _("Say in the Index light whether you meant that, or list it again and check again."),
    ),
    Reason.OLD_MARKER: ReasonEntry(
        _("A file that an older OpenClaw left behind stops every chat."),
        _("Set that file aside, then check again."),
    ),
    Reason.NOTES_LINKED: ReasonEntry(
        _("The folder of notes is a link, and OpenClaw refuses to save through it."),
        _("Put a real folder in its place, then check again."),
    ),
    Reason.FLUSH_FAILED: ReasonEntry(
        _("The agent’s turn to take notes, before a long chat is shortened, has failed."),
        _("Ask the agent in that chat to write down what matters, then check again."),
    ),
    Reason.TRUST_UNREADABLE: ReasonEntry(_("Memlight could not read which files OpenClaw trusts."), _AGAIN),
    Reason.CHATS_UNREAD: ReasonEntry(
        _("Not all recent chats could be read, so a save may have failed unseen."),
        _("Check again in a minute. If that goes on, you can switch the reading of chats off."),
    ),
    Reason.OVER_LIMIT: ReasonEntry(
        _("A file or folder is too large for Memlight to check."),
        _("Split it, or move out what is not memory, then check again."),
        has_cause=True,
    ),
    Reason.UNPREDICTABLE: ReasonEntry(_("The files alone do not tell."), _ASK, calm=True),
    Reason.TIMED_OUT: ReasonEntry(
        _("OpenClaw did not answer in time."), _("Check again when it is less busy.")
    ),
    Reason.OPENCLAW_FAILED: ReasonEntry(_("OpenClaw stopped with an error."), _AGAIN, has_cause=True),
    Reason.ANSWER_NOT_UNDERSTOOD: ReasonEntry(_("OpenClaw’s answer made no sense to Memlight."), _AGAIN),
    Reason.TOKEN_NEEDED: ReasonEntry(
        _("OpenClaw wants its token before it answers."),
        _("Enter the token that you use for OpenClaw’s dashboard."),
    ),
    Reason.GATEWAY_REFUSED: ReasonEntry(
        _("OpenClaw did not let Memlight in."),
        _("Approve Memlight in OpenClaw’s list of devices, then check again."),
    ),
    Reason.GATEWAY_LOST: ReasonEntry(
        _("The connection to OpenClaw was lost."), _("Make sure that OpenClaw is running, then check again.")
    ),
    Reason.RESTART_NEEDED: ReasonEntry(
        _("OpenClaw is still running with older search settings."), _("Restart OpenClaw.")
    ),
    Reason.PROVIDER_DOWN: ReasonEntry(
        _("The AI service that OpenClaw uses did not answer."), _("Check again when it is back.")
    ),
    Reason.PROVIDER_REFUSES: ReasonEntry(
        _("The AI service refuses what OpenClaw sends it."),
        _("Waiting will not help. Correct the key, credit, model or an overlong note, then check again."),
        has_cause=True,
    ),
    Reason.SEARCH_SLOW: ReasonEntry(
        _("A search takes longer than OpenClaw waits for it."),
        _("Unless this computer is busy, choose a faster service for search. Then check again."),
    ),
    Reason.SEARCH_OFF: ReasonEntry(
        _("The agent’s search of its notes is switched off."), _("Switch search on.")
    ),
    Reason.TOOL_DENIED: ReasonEntry(
        _("The agent is not allowed to search its notes."), _("Switch search on.")
    ),
    Reason.OTHER_PLUGIN: ReasonEntry(
        _("Another plugin looks after this agent’s memory."),
        _("Memlight cannot test it. Use that plugin’s own tools."),
        calm=True,
    ),
    Reason.OTHER_RUNTIME: ReasonEntry(
        _("This agent runs in another program, which loads memory in its own way."),
        _("To be sure, ask the agent about a fact in a new chat."),
        calm=True,
    ),
    Reason.NO_SAFE_PROBE: ReasonEntry(
        _("Memlight cannot test this without leaving a trace."),
        _("After that, check again."),
        has_cause=True,
    ),
    Reason.NO_CANARY: ReasonEntry(
        _("The test note could not be written."),
        _("Add a question about something that is already there, then check again."),
    ),
    Reason.UNCLEAR_REPLY: ReasonEntry(
        _("The agent gave no clear answer to a test question."), _("Check again, or reword the decision.")
    ),
    Reason.BUSY: ReasonEntry(
        _("Another Memlight is working on this agent."), _("Check again when it is done.")
    ),
    Reason.CHECK_CRASHED: ReasonEntry(
        _("Memlight itself failed here."), _("Check again. If it happens again, please report it.")
    ),
}


def headline(finding: Finding) -> str:
    """One sentence for a row of lights."""
    if finding.reason:
        return REASONS[finding.reason].why
    if finding.state in STATES:
        return STATES[finding.state].title + "."
    if finding.light is Light.NOT_APPLICABLE and finding.facts.get("nothingYet"):
        return _("Nothing to check yet.")
    if finding.light is Light.PASS and finding.facts.get("onDemand"):
        return _("A new chat is told of MEMORY.md, and looks things up in it.")
    if finding.light is Light.PASS and finding.facts.get("trustedGroups"):
        return _("MEMORY.md stays in your private chats and the groups that you trust.")
    layer = LAYERS[finding.layer]
    return layer.not_in_use if finding.light is Light.NOT_APPLICABLE else layer.working


# A gateway with older settings needs its restart even while its search still works.
FIT_ANY_STATE = (A.RESTART_GATEWAY,)


def actions_for(state: State) -> tuple[Action, ...]:
    return STATES[state].actions if state in STATES else ()
