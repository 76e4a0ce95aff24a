"""The words for every layer, light, state and reason. The window, command line and manual all read them."""

from msgspec import Struct

from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Action as A
from memlight.model.vocabulary import Layer, Light, Reason, State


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
        _("Does the agent use the folder that holds its memory?"),
        _("The agent uses the intended folder."),
    ),
    Layer.FILE: LayerEntry(
        _("File"),
        _("Is MEMORY.md a regular file there?"),
        _("MEMORY.md is an ordinary, readable file."),
        _("You said that this agent has no MEMORY.md."),
    ),
    Layer.WRITE: LayerEntry(
        _("Write"),
        _("Did each tracked record reach the disk as intended?"),
        _("What was written reads back unchanged."),
        _("No record is tracked, so there is nothing to read back."),
    ),
    Layer.SCOPE: LayerEntry(
        _("Scope"),
        _("May this kind of session see private memory?"),
        _("Private sessions may see MEMORY.md, and no shared one does."),
        _("You said that this agent has no MEMORY.md."),
    ),
    Layer.BOOTSTRAP: LayerEntry(
        _("Startup"),
        _("Does a new session receive all of it?"),
        _("A new session receives all of MEMORY.md."),
        _("This kind of session starts without MEMORY.md."),
    ),
    Layer.INDEX: LayerEntry(
        _("Index"),
        _("Does the index cover the files as they are now?"),
        _("The search index matches every memory file."),
        _("Search is switched off, so no index is kept."),
    ),
    Layer.SEARCH: LayerEntry(
        _("Search"),
        _("Does a search return the right file and lines?"),
        _("Search returns the right file and lines."),
    ),
    Layer.DECISION: LayerEntry(
        _("Decision"),
        _("Does a fresh session act on it correctly?"),
        _("A fresh session acts on what is recorded."),
        _("Decisions are tested in private sessions only."),
    ),
}

_CANARY = _("A test search returns the right file and lines.")
_FRESH = _("The index matches every file, and a test search returns the right lines.")
_READ_BACK = _("The record reads back exactly as intended.")
_TRUSTED = _("A fresh session receives the file, and the agent’s next write no longer endangers it.")
_WHOLE = _("A fresh session receives all of MEMORY.md.")
_ANCHOR = _("The same search returns the record at its own file and lines.")
_OBEYED = _("A fresh session gives the expected answer to every question.")

STATES = {
    State.WRONG_WORKSPACE: StateEntry(
        Layer.WORKSPACE,
        Light.FAIL,
        _("The agent is looking in the wrong folder"),
        _("Its memory is in one folder and it works in another, so it starts with none of it."),
        _("A fresh session works in the intended folder."),
        (A.POINT_WORKSPACE, A.MIGRATE_WORKSPACE, A.CONFIRM_WORKSPACE),
    ),
    State.STORAGE_NOT_DURABLE: StateEntry(
        Layer.WORKSPACE,
        Light.WARN,
        _("The memory is in a temporary place"),
        _("A restart or a clean-up can erase everything that the agent remembers."),
        _("The workspace is on storage that survives a restart."),
        advice=_("Move the workspace to a permanent folder, or give the container a volume for it."),
    ),
    State.MISSING_ON_DISK: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("MEMORY.md is missing"),
        _("Every session starts without long-term memory, and OpenClaw does not say so."),
        _("A fresh session reports MEMORY.md as present."),
        (A.RESTORE_MEMORY, A.CREATE_MEMORY, A.DECLARE_NO_MEMORY),
    ),
    State.UNSUPPORTED_FILE_TYPE: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("MEMORY.md is not an ordinary file"),
        _("OpenClaw refuses links and folders here, so the agent receives none of the text."),
        _("It is a regular file with one name, and a fresh session receives it."),
        (A.REPLACE_ALIAS, A.RESTORE_MEMORY),
    ),
    State.UNREADABLE_TEXT: StateEntry(
        Layer.FILE,
        Light.FAIL,
        _("MEMORY.md is saved in a form that OpenClaw garbles"),
        _("The agent receives damaged text, although OpenClaw’s own report looks healthy."),
        _("A fresh session receives the expected number of characters."),
        (A.CONVERT_TEXT, A.RESTORE_MEMORY),
    ),
    State.NOT_STARTED: StateEntry(
        Layer.FILE,
        Light.NOT_APPLICABLE,
        _("This agent is new, and has no long-term memory yet"),
        _("That is normal. It starts MEMORY.md when it first has something to keep."),
        _("A fresh session reports MEMORY.md as present."),
        advice=_("Nothing. Talk to the agent, and ask it to remember something."),
    ),
    State.WRITE_MISSING: StateEntry(
        Layer.WRITE,
        Light.FAIL,
        _("A tracked record has vanished"),
        _("It is in none of the memory files, so the agent cannot know of it."),
        _READ_BACK,
        (A.RESTORE_RECORD, A.RETIRE_RECORD),
    ),
    State.WRITE_MISMATCH: StateEntry(
        Layer.WRITE,
        Light.FAIL,
        _("A tracked record has changed"),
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
        advice=_("If that is not intended, give the agent write access to its workspace."),
    ),
    State.SCOPE_EXCLUDED: StateEntry(
        Layer.SCOPE,
        Light.NOT_APPLICABLE,
        _("This kind of session goes without private memory, by design"),
        _("MEMORY.md stays out of shared and background sessions. That protects you."),
        _("A main session loads MEMORY.md and a shared one does not."),
        advice=_("Nothing: keep this boundary."),
    ),
    State.SCOPE_LEAK: StateEntry(
        Layer.SCOPE,
        Light.FAIL,
        _("Private memory reaches a shared session"),
        _("Other people can get the agent to repeat what is in MEMORY.md."),
        _("A shared session no longer receives MEMORY.md."),
        (A.CLOSE_LEAK,),
        _("Update OpenClaw, or let a separate agent with no private memory serve shared chats."),
    ),
    State.OPEN_TO_STRANGERS: StateEntry(
        Layer.SCOPE,
        Light.WARN,
        _("Anyone can start a chat that gets private memory"),
        _("OpenClaw counts every direct chat as private, so a stranger can ask what is in MEMORY.md."),
        _("Only people whom you have approved can write to the agent directly."),
        advice=_("If that is not intended, have OpenClaw accept direct chats only from people you approve."),
    ),
    State.BOOTSTRAP_UNTRUSTED: StateEntry(
        Layer.BOOTSTRAP,
        Light.FAIL,
        _("OpenClaw has stopped trusting MEMORY.md"),
        _("The file is intact, but it is silently left out of every session."),
        _TRUSTED,
        (A.REVIEW_AND_TRUST, A.STOP_DREAMING),
    ),
    State.BOOTSTRAP_LOAD_FAILURE: StateEntry(
        Layer.BOOTSTRAP,
        Light.FAIL,
        _("New sessions do not receive MEMORY.md"),
        _("The file is there, but something keeps OpenClaw from loading it."),
        _("A fresh session reports that it received the text."),
        (A.ENABLE_BOOTSTRAP, A.CURATE_MEMORY),
        _("Look for a hook or plugin of OpenClaw’s that changes the startup files."),
    ),
    State.BOOTSTRAP_TRUNCATED: StateEntry(
        Layer.BOOTSTRAP,
        Light.FAIL,
        _("Part of MEMORY.md never reaches the agent"),
        _("The file is over its budget, so OpenClaw cuts out the middle."),
        _WHOLE,
        (A.RAISE_BUDGET, A.CURATE_MEMORY),
    ),
    State.TRUST_AT_RISK: StateEntry(
        Layer.BOOTSTRAP,
        Light.WARN,
        _("The agent will stop reading a memory file after its next save"),
        _("It has changed since the agent last wrote to it. After the next save, OpenClaw leaves it out."),
        _TRUSTED,
        (A.REVIEW_AND_TRUST, A.STOP_DREAMING),
    ),
    State.BOOTSTRAP_PARTIAL: StateEntry(
        Layer.BOOTSTRAP,
        Light.WARN,
        _("Some startup text is left out"),
        _("Project notes are filtered out, or another startup file is cut, garbled or withheld."),
        _("A fresh session receives every startup file whole."),
        (A.RAISE_BUDGET, A.REVIEW_AND_TRUST, A.ENABLE_BOOTSTRAP),
        _("Deal with each file as said above, then check again."),
    ),
    State.BOOTSTRAP_NEAR_LIMIT: StateEntry(
        Layer.BOOTSTRAP,
        Light.WARN,
        _("MEMORY.md has nearly used up its budget"),
        _("Nothing is lost yet. A little more text, and OpenClaw cuts out the middle."),
        _WHOLE,
        (A.RAISE_BUDGET, A.CURATE_MEMORY),
    ),
    State.SEARCH_STALE: StateEntry(
        Layer.INDEX,
        Light.FAIL,
        _("The search index is out of date"),
        _("Search misses new notes, or returns text that is no longer there."),
        _FRESH,
        (A.SYNC_INDEX, A.REBUILD_INDEX),
    ),
    State.INDEX_INVALID: StateEntry(
        Layer.INDEX,
        Light.FAIL,
        _("The search index cannot be used"),
        _("It was built with other settings or is damaged, so searches come back empty."),
        _FRESH,
        (A.REBUILD_INDEX,),
        _("The damaged file also holds conversations. Restore it from a backup; do not delete it."),
    ),
    State.NOTES_IGNORED: StateEntry(
        Layer.INDEX,
        Light.WARN,
        _("OpenClaw skips some notes"),
        _("Their name, place or kind keeps them out of the index, so search never finds them."),
        _("The index covers them."),
        (A.ADOPT_NOTES, A.DISMISS_NOTES),
    ),
    State.SEARCH_UNAVAILABLE: StateEntry(
        Layer.SEARCH,
        Light.UNKNOWN,
        _("The agent cannot search its notes now"),
        _("Whether a search would find the right note could not be learned."),
        _CANARY,
        (A.ENABLE_SEARCH, A.RESTART_GATEWAY, A.USE_KEYWORD_SEARCH),
    ),
    State.RETRIEVAL_MISS: StateEntry(
        Layer.SEARCH,
        Light.FAIL,
        _("Search does not find what is there"),
        _("The index is current, yet a search for the note comes back without it."),
        _ANCHOR,
        (A.TUNE_SEARCH, A.KEEP_PASSAGE, A.REBUILD_INDEX),
    ),
    State.WRONG_ANCHOR: StateEntry(
        Layer.SEARCH,
        Light.FAIL,
        _("Search returns the wrong passage first"),
        _("An older note or a chat transcript stands in for the record, so the agent may act on that."),
        _ANCHOR,
        (A.MARK_SUPERSEDED, A.TUNE_SEARCH, A.KEEP_PASSAGE),
    ),
    State.KEYWORD_ONLY: StateEntry(
        Layer.SEARCH,
        Light.WARN,
        _("Search matches exact words only"),
        _("No embedding provider is working, so a question in other words finds nothing."),
        _CANARY,
        (A.USE_KEYWORD_SEARCH,),
        _("Set up the embedding provider in OpenClaw, then check again."),
    ),
    State.RESTART_UNVERIFIED: StateEntry(
        Layer.DECISION,
        Light.UNKNOWN,
        _("No fresh session has confirmed it yet"),
        _("Whether a new session acts on its memory is not known."),
        _OBEYED,
    ),
    State.CONTINUITY_FAILED: StateEntry(
        Layer.DECISION,
        Light.FAIL,
        _("A fresh session does not act on a decision"),
        _("After a restart the agent may do what the record forbids."),
        _OBEYED,
        (A.MOVE_RECORD, A.SAVE_RECORD, A.RETIRE_RECORD),
        _("The model did not follow a plain test record. Try a more capable model."),
    ),
    State.APPROVAL_EXPIRED: StateEntry(
        Layer.DECISION,
        Light.WARN,
        _("A decision has expired"),
        _("It is still in memory, and the agent has no current word from its owner."),
        _OBEYED,
        (A.RENEW_RECORD, A.RETIRE_RECORD),
    ),
}

_AGAIN = _("Check again.")
_ASK = _("Ask OpenClaw.")

REASONS = {
    Reason.NOT_CHECKED: ReasonEntry(_("Not checked yet."), _("Run the next, deeper check."), calm=True),
    Reason.NOTHING_YET: ReasonEntry(
        _("The agent is too new to be tested."), _("Talk to it for a while, then check again."), calm=True
    ),
    Reason.OUT_OF_DATE: ReasonEntry(
        _("Files or settings have changed since it was seen."), _AGAIN, calm=True
    ),
    Reason.EARLIER_LAYER: ReasonEntry(
        _("Waiting on an earlier layer."), _("Deal with the earlier light first."), calm=True
    ),
    Reason.INDEXING: ReasonEntry(
        _("OpenClaw has not had time to index a recent change."), _("Check again in a minute."), calm=True
    ),
    Reason.OPENCLAW_NOT_FOUND: ReasonEntry(
        _("The OpenClaw program was not found."), _("Point Memlight to the program in Settings.")
    ),
    Reason.AGENT_NOT_FOUND: ReasonEntry(_("OpenClaw has no such agent."), _("Choose another agent.")),
    Reason.VERSION_NOT_UNDERSTOOD: ReasonEntry(
        _("This release of OpenClaw keeps its data in a form that Memlight does not know."), _ASK
    ),
    Reason.CONFIG_UNREADABLE: ReasonEntry(
        _("OpenClaw’s settings cannot be used."), _("Correct the settings file, then check again.")
    ),
    Reason.SETTING_NOT_UNDERSTOOD: ReasonEntry(
        _("A setting is written in a form that Memlight cannot read."),
        _("Write it in a plainer form, then check again."),
    ),
    Reason.RUNS_ELSEWHERE: ReasonEntry(
        _("This agent runs on another computer or in a container."), _("Use Memlight where the agent runs.")
    ),
    Reason.DISK_FULL: ReasonEntry(_("The disk is full."), _("Free some space, then check again.")),
    Reason.FILE_UNREADABLE: ReasonEntry(
        _("A file or folder could not be read."), _("Correct the cause that is named, then check again.")
    ),
    Reason.INDEX_UNREADABLE: ReasonEntry(_("The index could not be read."), _("Check again in a minute.")),
    Reason.TRUST_UNREADABLE: ReasonEntry(_("OpenClaw’s trust record could not be read."), _AGAIN),
    Reason.OVER_LIMIT: ReasonEntry(
        _("A file or folder is larger than Memlight checks."),
        _("Split it, or move out what is not memory. Then check again."),
    ),
    Reason.UNPREDICTABLE: ReasonEntry(_("The files alone do not tell."), _ASK, calm=True),
    Reason.TIMED_OUT: ReasonEntry(
        _("OpenClaw did not answer in time."), _("Try again when it is less busy.")
    ),
    Reason.OPENCLAW_FAILED: ReasonEntry(_("OpenClaw stopped with an error."), _AGAIN),
    Reason.ANSWER_NOT_UNDERSTOOD: ReasonEntry(_("OpenClaw’s answer made no sense to Memlight."), _AGAIN),
    Reason.TOKEN_NEEDED: ReasonEntry(
        _("The gateway needs a token that Memlight does not have."), _("Enter the gateway’s token.")
    ),
    Reason.GATEWAY_REFUSED: ReasonEntry(
        _("The gateway did not let Memlight in."), _("Approve Memlight in OpenClaw’s list of devices.")
    ),
    Reason.GATEWAY_LOST: ReasonEntry(
        _("The connection to the gateway was lost."), _("Check again once it is back.")
    ),
    Reason.RESTART_NEEDED: ReasonEntry(
        _("The gateway still runs with older search settings."), _("Restart the gateway.")
    ),
    Reason.PROVIDER_DOWN: ReasonEntry(
        _("The model provider did not answer."), _("Try again when the provider is back.")
    ),
    Reason.SEARCH_OFF: ReasonEntry(_("Memory search is switched off."), _("Switch search on.")),
    Reason.TOOL_DENIED: ReasonEntry(_("The agent is denied the search tool."), _("Switch search on.")),
    Reason.OTHER_PLUGIN: ReasonEntry(
        _("Another plugin looks after this agent’s memory."), _("Use that plugin’s own tools."), calm=True
    ),
    Reason.OTHER_RUNTIME: ReasonEntry(
        _("This agent runs on another runtime, which loads memory in its own way."),
        _("Ask the agent about a fact in a new conversation."),
        calm=True,
    ),
    Reason.NO_SAFE_PROBE: ReasonEntry(
        _("This set-up offers no way to test it without side effects."),
        _("Update OpenClaw, or ask the agent yourself in a new conversation."),
    ),
    Reason.NO_CANARY: ReasonEntry(
        _("The test note could not be written."),
        _("Track a passage that is already there, then check again."),
    ),
    Reason.UNCLEAR_REPLY: ReasonEntry(
        _("The model gave no single clear answer, twice."), _("Test again, or reword the record.")
    ),
    Reason.BUSY: ReasonEntry(
        _("Another Memlight is working on this agent."), _("Try again when it is done.")
    ),
    Reason.CHECK_CRASHED: ReasonEntry(
        _("Memlight itself failed here."), _("Check again, and report it if it stays.")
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
        return _("A new session is told of MEMORY.md, and looks things up in it.")
    layer = LAYERS[finding.layer]
    return layer.not_in_use if finding.light is Light.NOT_APPLICABLE else layer.working
