"""What a turn's tool calls did about memory: what they wrote, and what they looked up."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.chats.events import Message
from memlight.engine.openclaw.config.loader import as_dict, as_list, as_text, dig

WRITERS = ("write", "edit", "apply_patch")
WRAPPER = "tool_call"
_SEARCHERS = ("memory_search", "memory_get", "sessions_search", "sessions_history")
# A shell, another agent or another memory plugin can read and write anything, and does not say what.
_UNSEEING = re.compile(
    r"exec|bash|shell|process|sessions_(?:spawn|send)|file_write|.*(?:memor|wiki|recall).*"
)
_READS_THE_WEB = re.compile(r"web_\w+|\w+_(?:fetch|scrape|extract)|x_search|browser")
_NOT_OFFERED = re.compile(r"Tool \S+ not found|Unknown tool id")
NOTE_ENDINGS = (".md", ".markdown", ".mdown", ".txt", ".text")
_Written = tuple[str, str, tuple[str, str] | None]  # as in `FileWrite`


class ToolCall(Struct):
    name: str
    arguments: dict[str, Any]
    answered: bool = False
    failed: bool = False
    text: str = ""
    details: Any = None

    def settle(self, failed: object, text: str, details: Any) -> None:
        # 2026.3 marks a failure in the details alone.
        self.failed = failed is True or dig(details, "status") == "error"
        self.answered, self.text, self.details = True, text, details

    @property
    def error(self) -> str:
        return (as_text(dig(self.details, "error")) or self.text) if self.failed else ""


class FileWrite(Struct, frozen=True):
    path: str  # as the agent gave it; empty, like the text, where OpenClaw did not keep the call
    text: str  # what it meant to add
    error: str | None
    # The lines that it really put in and took out. None for a whole file that OpenClaw kept no patch of.
    difference: tuple[str, str] | None = None

    @property
    def denied(self) -> bool:
        return bool(self.error and _NOT_OFFERED.match(self.error))

    @property
    def mismatched(self) -> bool:
        """Whether it meant to replace text that the file does not have."""
        return bool(self.error and re.match("Could not find|Failed to find", self.error))


class MemoryLookup(Struct, frozen=True):
    broken: bool
    texts: tuple[str, ...]
    was_slow: bool = False  # cut short, with keyword hits at best


def calls_in(messages: Iterable[Message]) -> list[ToolCall]:
    calls: dict[str, ToolCall] = {}
    wrappers = set()
    for message in messages:
        if message.role == "assistant" and isinstance(message.content, list):
            for block in message.content:
                if block.type == "toolCall":
                    name, arguments = as_text(block.name), as_dict(block.arguments)
                    if name == WRAPPER:
                        name = as_text(arguments.get("id")).rpartition(":")[2]
                        arguments = as_dict(arguments.get("args"))
                    if (earlier := calls.pop(str(block.id), None)) is not None:
                        calls[f"{block.id} {id(earlier)}"] = earlier  # some models use one id again
                    calls[str(block.id)] = ToolCall(name, arguments)
        elif message.role == "toolResult":
            call = calls.setdefault(str(message.tool_call_id), ToolCall(as_text(message.tool_name), {}))
            call.settle(message.is_error, message.text, message.details)
        elif message.custom_type == "openclaw.nested-tool.v1":
            inner = as_dict(message.details)
            call = ToolCall(as_text(inner.get("toolName")), as_dict(inner.get("input")))
            text = "\n".join(
                as_text(dig(block, "text")) for block in as_list(dig(inner, "result", "content"))
            )
            call.settle(inner.get("isError"), text, dig(inner, "result", "details"))
            calls[f"inner {id(call)}"] = call
            wrappers.add(str(inner.get("parentToolCallId")))
    return [call for name, call in calls.items() if name not in wrappers]


def _added(old: object, new: object) -> str:
    kept = set(as_text(old).splitlines())
    return "\n".join(line for line in as_text(new).splitlines() if line not in kept)


def _signed(patch: str, sign: str) -> str:
    return "\n".join(line[1:] for line in patch.splitlines() if line.startswith(sign))


def _patched(patch: str) -> Iterator[_Written]:
    for path, body in re.findall(
        r"^\*\*\* (?:Add|Update) File: (.+)\n((?:(?!\*\*\* \w+ File).*\n?)*)", patch, re.M
    ):
        yield path.strip(), _signed(body, "+"), (_signed(body, "+"), _signed(body, "-"))


def _written(call: ToolCall) -> list[_Written]:
    given, patch = call.arguments, as_text(dig(call.details, "patch")).partition("\n@@")[2]
    path = as_text(given.get("path") or given.get("file_path"))
    difference = (_signed(patch, "+"), _signed(patch, "-")) if patch else None
    if call.name == "apply_patch":
        return list(_patched(as_text(given.get("input")))) or [("", "", None)]
    if call.name == "write":
        return [(path, as_text(given.get("content")), difference)]
    edits = [
        (each.get("oldText", each.get("old_string")), each.get("newText", each.get("new_string")))
        for each in [as_dict(each) for each in as_list(given.get("edits"))] or [given]
    ]
    added = "\n".join(_added(old, new) for old, new in edits)
    return [(path, added, difference or (added, "\n".join(_added(new, old) for old, new in edits)))]


def _is_plain_write(call: ToolCall) -> bool:
    """Whether the call is a write whose outcome is known, and its file too if it succeeded."""
    return call.answered and (call.failed or all(path for path, *_rest in _written(call)))


def saves_in(calls: Iterable[ToolCall]) -> tuple[FileWrite, ...]:
    return tuple(
        FileWrite(path, text, call.error if call.failed else None, difference)
        for call in calls
        if call.name in WRITERS and _is_plain_write(call)
        for path, text, difference in _written(call)
    )


def looks_in(calls: Iterable[ToolCall]) -> tuple[MemoryLookup, ...]:
    looks = []
    for call in calls:
        if call.name in _SEARCHERS or (
            call.name == "read" and _names_a_note(as_text(call.arguments.get("path")))
        ):
            results = dig(call.details, "results")
            whole = as_text(dig(call.details, "text")) or call.text.replace("\\n", "\n")
            texts = (
                [as_text(dig(each, "snippet")) for each in results] if isinstance(results, list) else [whole]
            )
            # A search that is cut short counts as failed, although the agent gets what it had found.
            failed = call.failed and not (isinstance(results, list) and results)
            broken = not call.answered or (failed and call.name != "read")
            broken = broken or any(dig(call.details, flag) is True for flag in ("unavailable", "disabled"))
            was_slow = dig(call.details, "timedOut") is True
            looks.append(MemoryLookup(broken, () if broken or failed else tuple(texts), was_slow))
    return tuple(looks)


def reads_the_web(calls: Iterable[ToolCall]) -> bool:
    return any(_READS_THE_WEB.fullmatch(call.name) and not call.failed for call in calls)


def acts_unseen(calls: Iterable[ToolCall]) -> bool:
    return any(
        not _is_plain_write(call)
        if call.name in WRITERS
        else call.name not in _SEARCHERS
        and _UNSEEING.fullmatch(call.name)
        and not _NOT_OFFERED.match(call.error)
        for call in calls
    )


def _names_a_note(text: str) -> bool:
    return any(ending in text.lower() for ending in NOTE_ENDINGS)


def may_be_failed_save(result: Message) -> bool:
    """Whether a tool's result may be a failed save. This spares reading a coding agent's turns."""
    call = ToolCall(as_text(result.tool_name), {})
    call.settle(result.is_error, result.text, result.details)
    if result.role != "toolResult" or call.name not in (*WRITERS, WRAPPER):
        return False
    if call.name == WRAPPER:
        return any(call.error.startswith(f"Unknown tool id: {name}.") for name in WRITERS)
    return call.failed or _names_a_note(call.text)
