"""What was seen of each layer: counts, booleans and times, never text. Each field is a fact in receipts."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from memlight.model.findings import Anchor
from memlight.model.vocabulary import Confidence, Reason


class Observed(Struct, frozen=True, kw_only=True):
    at: datetime
    confidence: Confidence = Confidence.FILES


class Unknown(Observed, frozen=True, kw_only=True):
    reason: Reason


class Inapplicable(Observed, frozen=True, kw_only=True):
    """The layer has no bearing on what is being judged, as Startup has none on a daily note."""


class WorkspaceEvidence(Observed, frozen=True, kw_only=True):
    active_workspace_matches: bool = True
    confirmed: bool = False
    durable: bool = True


class FileEvidence(Observed, frozen=True, kw_only=True):
    file_exists: bool = True
    regular_file: bool = True
    plain_utf8: bool = True
    optional: bool = False
    new_agent: bool = False
    lost_chars: int = 0  # of any memory file
    bytes: int | None = None
    modified_at: datetime | None = None


class WriteEvidence(Observed, frozen=True, kw_only=True):
    read_back: int = 0
    missing: int = 0
    changed: int = 0
    writable: bool = True
    disk_full: bool = False
    failed_saves: int = 0
    failed_flushes: int = 0  # chats whose latest save before a compaction failed
    notes_linked: bool = False
    chats_skipped: int = 0


class ScopeEvidence(Observed, frozen=True, kw_only=True):
    private_session: bool = True
    shared_session_receives: bool = False
    has_private_memory: bool = True
    open_to_strangers: bool = False
    searching_groups: int = 0  # that can reach private memory through a tool or a plugin
    trusted_groups: int = 0  # that can too, as the owner wants


class Injection(StrEnum):
    PRESENT = "present"
    MISSING_MARKER = "missing_marker"
    TRUNCATED = "truncated"
    NOT_LOADED = "not_loaded"


class Trust(StrEnum):
    FINE = "fine"
    AT_RISK = "at_risk"
    UNTRUSTED = "untrusted"


class BootstrapEvidence(Observed, frozen=True, kw_only=True):
    status: Injection = Injection.PRESENT
    raw_chars: int = 0
    injected_chars: int = 0
    limit_chars: int = 0
    on_demand: bool = False  # the runtime is told of the file and looks things up, so no limit applies
    trust: Trust = Trust.FINE
    user_file_at_risk: bool = False
    filtered_lines: int = 0
    other_files_incomplete: int = 0
    old_markers: int = 0
    prediction_disagreed: bool = False
    prediction_tested_for_release: bool = True


class IndexEvidence(Observed, frozen=True, kw_only=True):
    in_use: bool = True
    workspace_exists: bool = True
    nothing_yet: bool = False  # never built, and it has had nothing to hold
    valid: bool = True
    files: int = 0
    stale_files: int = 0
    pending_files: int = 0
    unreadable_files: int = 0
    oversized_files: int = 0  # of the unreadable ones
    ignored_files: int = 0
    garbled_files: int = 0
    refused: bool = False  # by the provider, when the stale files were last sent
    unlisted_paths: int = 0  # dropped from `extraPaths`, and still on disk


class SearchEvidence(Observed, frozen=True, kw_only=True):
    unavailable: Reason | None = None
    plugin_not_allowed: bool = False
    found: int = 0
    missed: int = 0
    misplaced: int = 0
    keyword_fallback: bool = False
    notes_faded: bool = False
    older_tried: int = 0  # of the recall test's passages that are over 30 days old
    older_returned: int = 0
    anchor: Anchor | None = None


class DecisionEvidence(Observed, frozen=True, kw_only=True):
    unanswered: Reason | None = None
    right: int = 0
    wrong: int = 0
    expired_records: int = 0
    untested_expiry: bool = False  # of one record alone, its date tells more than that nobody has asked


class Evidence(Struct, frozen=True):
    workspace: WorkspaceEvidence | Unknown
    file: FileEvidence | Unknown
    write: WriteEvidence | Unknown
    scope: ScopeEvidence | Unknown
    bootstrap: BootstrapEvidence | Unknown
    index: IndexEvidence | Unknown
    search: SearchEvidence | Unknown
    decision: DecisionEvidence | Unknown
