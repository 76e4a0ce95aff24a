"""The shapes of OpenClaw's answers. One that does not fit is unknown, never guessed at."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from memlight.engine.openclaw.config.loader import Config, as_list, as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.groups.group_chats import Group, group_of_session
from memlight.engine.openclaw.plain_json import too_deep
from memlight.model.vocabulary import Reason

COMMAND = "/context json"
_MOST_SESSIONS = 200
T = TypeVar("T")

_DISK_FULL = re.compile(
    r"ENOSPC(?!.*watchers)|EDQUOT|SQLITE_FULL|disk is full|no space left|disk quota", re.I
)
_PROVIDER = re.compile(r"embedding|provider|\bLLM\b|api key|fetch failed|HTTP \d|quota", re.I)
# The statuses that the same request will get again. A limit on the rate passes, and a used-up quota does not.
_REFUSED = re.compile(r"(?:HTTP|status|failed:?|^) ?\(?4(?:0[0-4]|13|22)\b|insufficient_quota", re.I)
_SLOW = re.compile(r"memory_search timed out")
_TIMED_OUT = re.compile(r"timed out|time-?out", re.I)


class ReportRow(Struct, frozen=True, rename="camel"):
    name: str
    path: str
    missing: bool
    raw_chars: int
    injected_chars: int | None = None
    truncated: bool | None = None


class PromptReport(Struct, frozen=True, rename="camel"):
    workspace_dir: str
    bootstrap_max_chars: int
    bootstrap_total_max_chars: int
    injected_workspace_files: tuple[ReportRow, ...]
    # True when it was taken in a throw-away state folder that may lack some of OpenClaw's trust records.
    apart: bool = False

    def row(self, name: str) -> ReportRow | None:
        return next((row for row in self.injected_workspace_files if row.name == name), None)


class Hit(Struct, frozen=True, rename="camel"):
    path: str
    start_line: int
    end_line: int
    source: str
    snippet: str = ""
    score: float = 0.0

    @property
    def in_notes(self) -> bool:
        return self.source == "memory"

    @property
    def in_chat(self) -> bool:
        return self.source == "sessions"


class SearchResults(Struct, frozen=True):
    hits: tuple[Hit, ...]
    keyword_only: bool


class SessionView(Struct, frozen=True):
    """What a fresh session is given, and what its searches return, in the order asked."""

    report: PromptReport | CheckUnavailable | None
    searches: tuple[SearchResults, ...] | CheckUnavailable


class Answer(Struct, frozen=True):
    text: str
    tokens: int


def shaped(value: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD, str(error)) from error


def json_at(text: str, start: int) -> tuple[Any, int]:
    """The document that begins there, and its end. None when there is no usable one."""
    try:
        found, end = json.JSONDecoder().raw_decode(text, start)
    except ValueError:
        return None, start
    except RecursionError:
        return None, len(text)
    return None if too_deep(found) else found, end


def json_in(text: str) -> Any:
    """The last JSON document that starts a line; plugins print notices around it. None when there is none."""
    found, end = None, 0
    for start in re.finditer(r'^(?:\{\s*["}]|\[\s*[{\]])', text, re.M):
        if start.start() >= end:
            document, end = json_at(text, start.start())
            found = found if document is None else document
    return found


def failure(message: str, otherwise: Reason = Reason.OPENCLAW_FAILED) -> CheckUnavailable:
    """Turns OpenClaw's message into an error. A full disk outranks any other cause."""
    return CheckUnavailable(
        Reason.DISK_FULL if _DISK_FULL.search(message) else otherwise, " ".join(message.split())
    )


def _blamed(message: str, otherwise: Reason) -> CheckUnavailable:
    if _PROVIDER.search(message):
        return failure(message, Reason.PROVIDER_REFUSES if _REFUSED.search(message) else Reason.PROVIDER_DOWN)
    if _SLOW.search(message):
        return failure(message, Reason.SEARCH_SLOW)
    # A busy computer or a locked database runs out of time too.
    return failure(message, Reason.TIMED_OUT if _TIMED_OUT.search(message) else otherwise)


def search_failure(message: str) -> CheckUnavailable:
    if re.search(r"search (is )?disabled", message, re.I):
        return CheckUnavailable(Reason.SEARCH_OFF, message)
    return _blamed(message, Reason.OPENCLAW_FAILED)


def turn_failure(message: str) -> CheckUnavailable:
    if "gateway" in message.lower():
        return failure(message, Reason.GATEWAY_LOST)
    return _blamed(message, Reason.PROVIDER_DOWN)


def read_search(answer: Any) -> SearchResults:
    """Reads a search's answer, from the gateway, the command line or the agent's tool."""
    if dig(answer, "unavailable") or dig(answer, "disabled") or dig(answer, "status") == "disabled":
        raise search_failure(as_text(dig(answer, "error")) or "search disabled")
    if dig(answer, "timedOut"):  # what it holds are keyword hits at best
        raise CheckUnavailable(Reason.SEARCH_SLOW)
    if dig(answer, "stale"):
        raise search_failure(as_text(dig(answer, "warning")))
    hits = shaped(dig(answer, "results"), tuple[Hit, ...])
    return SearchResults(hits, dig(answer, "provider") == "none" or dig(answer, "searchMode") == "fts-only")


def _tool_names(answer: Any) -> tuple[str, ...]:
    """The tools' names, with their plugins' ids, which stand for tools that we do not know."""
    if not isinstance(dig(answer, "groups"), list):
        raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD)
    tools = [tool for group in answer["groups"] for tool in as_list(dig(group, "tools"))]
    return tuple(sorted({as_text(dig(tool, key)) for tool in tools for key in ("id", "pluginId")} - {""}))


def tools_of_sessions(
    call: Callable[..., Any], agent_id: str, groups: Sequence[Group]
) -> dict[str, tuple[str, ...]]:
    """Each group's tools, from its newest session. A gateway tells only for one that exists."""
    found: dict[str, tuple[str, ...]] = {}
    for row in as_list(dig(call("sessions.list", agentId=agent_id, limit=_MOST_SESSIONS), "sessions")):
        key = as_text(dig(row, "key"))
        account = dig(row, "deliveryContext", "accountId") or dig(row, "origin", "accountId")
        group = group_of_session(groups, key, account, as_text(dig(row, "space")))
        if group and agent_id in group.agents and group.name not in found:
            found[group.name] = _tool_names(call("tools.effective", sessionKey=key))
    return found


def would_reset(config: Config) -> bool:
    """Whether the command would reset the chat, which can have it saved as a note."""
    triggers = as_list(config.get("session", "resetTriggers"))
    return any(as_text(trigger).lower() in (COMMAND, COMMAND.split()[0]) for trigger in triggers)


def report_in(history: Any) -> Any:
    """Finds the report in a chat's history. None where it was barred or masked."""
    for message in reversed(as_list(dig(history, "messages"))):
        for part in as_list(dig(message, "content")):
            text = as_text(dig(part, "text"))
            for start in re.finditer(r'\{\s*"report":', text):
                report = dig(json_at(text, start.start())[0], "report")
                rows = dig(report, "injectedWorkspaceFiles")
                if isinstance(rows, list):
                    masked = any(re.search(r"\*\*\*|…", as_text(dig(row, "name"))) for row in rows)
                    return None if masked else report
    return None
