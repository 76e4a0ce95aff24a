"""The chat command that lists a session's startup files, and what chat settings do to its answer."""

import re
from typing import Any

from memlight.engine.openclaw.config.loader import Config, as_list, as_text, dig
from memlight.engine.openclaw.runtime.answers import json_at

COMMAND = "/context json"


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
