"""Tells a person's words from what OpenClaw puts around them, and from what it says in a person's role."""

import re

_AUTOMATIC = (
    "[OpenClaw heartbeat",
    "[cron:",
    "[Inter-session message]",
    "[Subagent Context]",
    # Older releases mark these in no other way.
    "Read HEARTBEAT.md if it exists",
    "A new session was started via /new",
    "Pre-compaction memory flush",
    "Continue the OpenClaw runtime event.",
    "A scheduled reminder has been triggered",
)
_LABEL = r"(?:[^\n]{1,80} \(untrusted[^\n)]{0,80}\):|[^\n]{1,120}⟦openclaw:ctx⟧)"
_TIME = r"\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\]"
_BEFORE = re.compile(
    r"(?:\s*(?:"
    r"System(?: \(untrusted\))?: \[[^\n]*(?:\nSystem(?: \(untrusted\))?: [^\n]*)*"
    rf"|{_TIME}"
    r"|\[Queued messages while agent was busy\]"
    r"|(?:[^\n]{0,80}:\n)?<active_memory_plugin>(?s:.*?)</active_memory_plugin>"
    rf"|{_LABEL}\n(?:```json\n(?s:.*?)\n```(?!\w)|(?:[^\n]+\n)*)"
    r")){0,16}"  # bounded, since each part that is never closed is read to the end
)
_AFTER = re.compile(r"\n(?:Untrusted context \(metadata[^\n]*|Context: ⟦openclaw:ctx⟧)\n")
_COMMAND = re.compile(r"/[a-z_]+(?:@\w+)?")


def own_words(text: str) -> str:
    """A person's own words in a message, without quoted history and forwarded text."""
    if "\n" in text or text.startswith("["):
        before = _BEFORE.match(text)
        text = text[before.end() if before else 0 :]
        if "ontext" in text:
            text = _AFTER.split(text, 1)[0]
    text = text.strip()
    is_command = text.startswith("/") and _COMMAND.fullmatch(text)
    return "" if is_command or text.startswith(_AUTOMATIC) else text


def added_to(sent: str, message: str) -> str:
    """What plugins put around a message on its way to the model, without their tags."""
    before, _message, after = sent.rpartition(message)
    ours = rf"{_TIME}|{_LABEL}\n```json\n(?s:.*?)\n```|</?[\w-]+>|(?m:^Runtime: agent=.*)"
    return re.sub(ours, "", before + _AFTER.split(after, 1)[0]).strip()


def answer_words(text: str) -> str:
    """The agent's words, without delivery tags and the words that stand for silence."""
    text = re.sub(r"\[\[[^\]\n]{1,80}\]\]|</?final>", "", text).strip()
    return "" if text in ("NO_REPLY", "HEARTBEAT_OK") else text
