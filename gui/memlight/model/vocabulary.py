"""The names that the whole app shares. Their values appear in receipts and stored files: never change one."""

from collections.abc import Iterable
from enum import StrEnum


class Layer(StrEnum):
    """The layers, in the order in which they are judged."""

    WORKSPACE = "workspace"
    FILE = "file"
    WRITE = "write"
    SCOPE = "scope"
    BOOTSTRAP = "bootstrap"
    INDEX = "index"
    SEARCH = "search"
    DECISION = "decision"


class Light(StrEnum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    UNKNOWN = "unknown"
    NOT_APPLICABLE = "not_applicable"


class Depth(StrEnum):
    FILES = "files"
    RUNTIME = "runtime"
    SESSION = "session"


class Confidence(StrEnum):
    """`FILES` is a prediction; `RUNTIME` is what OpenClaw was seen to do."""

    FILES = "files"
    RUNTIME = "runtime"


class Route(StrEnum):
    GATEWAY = "gateway"
    CLI = "cli"


class SessionKind(StrEnum):
    MAIN = "main"
    GROUP = "group"
    CHANNEL = "channel"
    SUBAGENT = "subagent"
    CRON = "cron"


class Outcome(StrEnum):
    REPAIRED = "repaired"
    NOT_REPAIRED = "not_repaired"
    UNVERIFIED = "unverified"
    PREVIEW = "preview"


class State(StrEnum):
    OK = "OK"
    UNKNOWN = "UNKNOWN"
    VERIFIED = "VERIFIED"
    WRONG_WORKSPACE = "WRONG_WORKSPACE"
    STORAGE_NOT_DURABLE = "STORAGE_NOT_DURABLE"
    MISSING_ON_DISK = "MISSING_ON_DISK"
    UNSUPPORTED_FILE_TYPE = "UNSUPPORTED_FILE_TYPE"
    UNREADABLE_TEXT = "UNREADABLE_TEXT"
    MEMORY_LOST = "MEMORY_LOST"
    NOT_STARTED = "NOT_STARTED"
    WRITE_MISSING = "WRITE_MISSING"
    WRITE_MISMATCH = "WRITE_MISMATCH"
    WORKSPACE_READ_ONLY = "WORKSPACE_READ_ONLY"
    WRITE_FAILING = "WRITE_FAILING"
    SCOPE_EXCLUDED = "SCOPE_EXCLUDED"
    SCOPE_LEAK = "SCOPE_LEAK"
    OPEN_TO_STRANGERS = "OPEN_TO_STRANGERS"
    SEARCHABLE_IN_GROUPS = "SEARCHABLE_IN_GROUPS"
    BOOTSTRAP_UNTRUSTED = "BOOTSTRAP_UNTRUSTED"
    BOOTSTRAP_LOAD_FAILURE = "BOOTSTRAP_LOAD_FAILURE"
    BOOTSTRAP_TRUNCATED = "BOOTSTRAP_TRUNCATED"
    TRUST_AT_RISK = "TRUST_AT_RISK"
    BOOTSTRAP_PARTIAL = "BOOTSTRAP_PARTIAL"
    BOOTSTRAP_NEAR_LIMIT = "BOOTSTRAP_NEAR_LIMIT"
    SEARCH_STALE = "SEARCH_STALE"
    INDEX_INVALID = "INDEX_INVALID"
    NOTES_IGNORED = "NOTES_IGNORED"
    NOTES_GARBLED = "NOTES_GARBLED"
    SEARCH_UNAVAILABLE = "SEARCH_UNAVAILABLE"
    PLUGIN_NOT_ALLOWED = "PLUGIN_NOT_ALLOWED"
    RETRIEVAL_MISS = "RETRIEVAL_MISS"
    WRONG_ANCHOR = "WRONG_ANCHOR"
    KEYWORD_ONLY = "KEYWORD_ONLY"
    NOTES_FADED = "NOTES_FADED"
    RESTART_UNVERIFIED = "RESTART_UNVERIFIED"
    CONTINUITY_FAILED = "CONTINUITY_FAILED"
    APPROVAL_EXPIRED = "APPROVAL_EXPIRED"


class Action(StrEnum):
    POINT_WORKSPACE = "point-workspace"
    MIGRATE_WORKSPACE = "migrate-workspace"
    CONFIRM_WORKSPACE = "confirm-workspace"
    CREATE_MEMORY = "create-memory"
    RESTORE_MEMORY = "restore-memory"
    DISMISS_LOSS = "dismiss-loss"
    DECLARE_NO_MEMORY = "declare-no-memory"
    REPLACE_ALIAS = "replace-alias"
    CONVERT_TEXT = "convert-text"
    UNLINK_NOTES = "unlink-notes"
    RESTORE_RECORD = "restore-record"
    ACCEPT_RECORD = "accept-record"
    CLOSE_LEAK = "close-leak"
    CLOSE_GROUP_SEARCH = "close-group-search"
    ACCEPT_GROUP_SEARCH = "accept-group-search"
    REVIEW_AND_TRUST = "review-and-trust"
    STOP_DREAMING = "stop-dreaming"
    ENABLE_BOOTSTRAP = "enable-bootstrap"
    SET_MARKER_ASIDE = "set-marker-aside"
    CURATE_MEMORY = "curate-memory"
    RAISE_BUDGET = "raise-budget"
    SYNC_INDEX = "sync-index"
    REBUILD_INDEX = "rebuild-index"
    ADOPT_NOTES = "adopt-notes"
    DISMISS_NOTES = "dismiss-notes"
    RELIST_FOLDER = "relist-folder"
    DROP_FOLDER = "drop-folder"
    ENABLE_SEARCH = "enable-search"
    USE_KEYWORD_SEARCH = "use-keyword-search"
    RESTORE_BACKUP = "restore-backup"
    ADD_AGENTS = "add-agents"
    KEEP_ARRIVING = "keep-arriving"
    ALLOW_PLUGIN = "allow-plugin"
    RESTART_GATEWAY = "restart-gateway"
    TUNE_SEARCH = "tune-search"
    KEEP_PASSAGE = "keep-passage"
    KEEP_NOTES_FINDABLE = "keep-notes-findable"
    LET_NOTES_FADE = "let-notes-fade"
    MARK_SUPERSEDED = "mark-superseded"
    MOVE_RECORD = "move-record"
    SAVE_RECORD = "save-record"
    RENEW_RECORD = "renew-record"
    RETIRE_RECORD = "retire-record"
    REMEMBER = "remember"
    CORRECT_PASSAGE = "correct-passage"
    EDIT_FILE = "edit-file"
    TAKE_BACK = "take-back"
    TIDY_MEMORY = "tidy-memory"
    FORGET_PASSAGE = "forget-passage"
    FORGET_WORDS = "forget-words"
    TELL_TO_WRITE = "tell-to-write"
    STOP_TIMED_RESETS = "stop-timed-resets"
    SAVE_AT_RESET = "save-at-reset"
    SAVE_BEFORE_SUMMARY = "save-before-summary"
    RECALL_ACROSS_CHATS = "recall-across-chats"


class Reason(StrEnum):
    """Why something is unknown."""

    NOT_CHECKED = "not_checked"
    NOTHING_YET = "nothing_to_test_yet"
    OUT_OF_DATE = "evidence_out_of_date"
    EARLIER_LAYER = "waiting_on_earlier_layer"
    INDEXING = "indexing_pending"
    OPENCLAW_NOT_FOUND = "openclaw_not_found"
    AGENT_NOT_FOUND = "agent_not_found"
    VERSION_NOT_UNDERSTOOD = "version_not_understood"
    CONFIG_UNREADABLE = "config_unreadable"
    SETTING_NOT_UNDERSTOOD = "setting_not_understood"
    RUNS_ELSEWHERE = "runs_elsewhere"
    UNREACHABLE = "machine_unreachable"
    DISK_FULL = "disk_full"
    FILE_UNREADABLE = "file_unreadable"
    LEDGER_UNUSABLE = "ledger_unusable"
    INDEX_UNREADABLE = "index_unreadable"
    FOLDER_UNLISTED = "folder_no_longer_listed"
    OLD_MARKER = "old_setup_marker"
    NOTES_LINKED = "notes_folder_is_a_link"
    FLUSH_FAILED = "memory_flush_failed"
    TRUST_UNREADABLE = "trust_record_unreadable"
    CHATS_UNREAD = "chats_not_read"
    OVER_LIMIT = "over_limit"
    UNPREDICTABLE = "cannot_be_predicted"
    TIMED_OUT = "timed_out"
    OPENCLAW_FAILED = "openclaw_failed"
    ANSWER_NOT_UNDERSTOOD = "answer_not_understood"
    TOKEN_NEEDED = "token_needed"
    GATEWAY_REFUSED = "gateway_refused"
    GATEWAY_LOST = "gateway_lost"
    RESTART_NEEDED = "gateway_restart_needed"
    PROVIDER_DOWN = "provider_down"
    PROVIDER_REFUSES = "provider_refuses"
    SEARCH_SLOW = "search_too_slow"
    SEARCH_OFF = "search_off"
    TOOL_DENIED = "search_tool_denied"
    OTHER_PLUGIN = "other_memory_plugin"
    OTHER_RUNTIME = "other_agent_runtime"
    NO_SAFE_PROBE = "no_safe_probe"
    NO_CANARY = "no_canary"
    UNCLEAR_REPLY = "unclear_reply"
    BUSY = "busy"
    CHECK_CRASHED = "check_crashed"


def worst_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    return min(
        outcomes, key=(Outcome.NOT_REPAIRED, Outcome.UNVERIFIED, Outcome.PREVIEW, Outcome.REPAIRED).index
    )
