"""Asking OpenClaw through its command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.agent.tool_policy import SEARCH_TOOL
from memlight.engine.openclaw.config.loader import as_list, as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.answers import (
    Answer,
    PromptReport,
    SearchResults,
    SessionView,
    failure,
    json_in,
    read_search,
    shaped,
)
from memlight.engine.openclaw.runtime.overlay import Overlay
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.openclaw.runtime.scripted_model import HARMLESS_REQUEST, ScriptedModel, clearing_calls
from memlight.engine.openclaw.runtime.shared_state import share_records
from memlight.model.vocabulary import Reason, Route, SessionKind
from memlight.model.work import Job


class ViaCli(Runtime):
    route = Route.CLI
    _status: Any = None

    def workspace(self, job: Job) -> Path:
        if self.agent.search_enabled and not self.agent.other_memory_plugin:
            # One start of OpenClaw then answers for the workspace and the index.
            status = attempt(self.command_line.ask, job, "memory", "status", f"--agent={self.agent.id}")
            if isinstance(status, CheckUnavailable) and status.reason is not Reason.OPENCLAW_FAILED:
                raise status
            self._status = dig(status, 0, "status")
        folder = dig(self._status, "workspaceDir")
        return Path(
            shaped(folder or self._own_entry(self.command_line.ask(job, "agents", "list"))["workspace"], str)
        )

    def index_problem(self, job: Job, *, may_search: bool) -> str | None:
        identity = dig(self._status, "custom", "indexIdentity")
        if dig(identity, "status") == "mismatched":
            return as_text(identity.get("reason")) or "mismatched"
        return "" if dig(identity, "status") == "valid" else None

    def _turn(self, overlay: Overlay, message: str, job: Job) -> Any:
        if self.agent.workspace.parent.name == ".openclaw" != self.agent.profile.state_dir.name:
            overlay.pinned()
        return self._local_turn(overlay, f"--session-key={self._private_session()}", message, job)

    def look(self, queries: Sequence[str], job: Job, *, prompt: bool = True) -> SessionView:
        if self.agent.other_memory_plugin or not self.agent.release.traits.incognito:
            report = attempt(self.report_apart, SessionKind.MAIN, job) if prompt else None
            return SessionView(
                report, attempt(lambda: tuple(self._search_by_command(each, job) for each in queries))
            )
        with ScriptedModel([(SEARCH_TOOL, {"query": query}) for query in queries]) as model:
            overlay = (
                Overlay(self.agent).for_turn([SEARCH_TOOL] if queries else []).with_model(model.settings)
            )
            answer = self._turn(overlay if queries else overlay.without_search(), HARMLESS_REQUEST, job)

        def searches() -> tuple[SearchResults, ...]:
            if len(model.results) != len(queries):
                raise CheckUnavailable(
                    Reason.TOOL_DENIED if model.lacks_tool else Reason.ANSWER_NOT_UNDERSTOOD
                )
            return tuple(read_search(json_in(result)) for result in model.results)

        return SessionView(
            attempt(shaped, dig(answer, "meta", "systemPromptReport"), PromptReport), attempt(searches)
        )

    def ask(self, question: str, job: Job, *, may_search: bool = False) -> Answer:
        self._require_safe_probe()
        overlay = Overlay(self.agent).for_turn(self._reading_tools(may_search))
        answer = attempt(self._turn, overlay, question, job)
        if isinstance(answer, CheckUnavailable):
            blames_model = answer.reason is Reason.OPENCLAW_FAILED and "gateway" not in str(answer).lower()
            raise CheckUnavailable(Reason.PROVIDER_DOWN, str(answer)) if blames_model else answer
        payloads = as_list(dig(answer, "payloads"))
        text = "\n".join(as_text(dig(payload, "text")) for payload in payloads)
        # After a time-out OpenClaw words an apology of its own, which is no reply of the model's.
        has_failed = dig(answer, "meta", "aborted") or dig(answer, "meta", "error")
        if has_failed or any(dig(each, "isError") for each in payloads):
            raise failure(text, Reason.PROVIDER_DOWN)
        return Answer(text, shaped(dig(answer, "meta", "agentMeta", "usage", "total") or 0, int))

    def clear_trust(self, name: str, job: Job) -> None:
        calls = clearing_calls(name)
        with ScriptedModel(calls) as model:
            overlay = Overlay(self.agent).for_turn([tool for tool, _arguments in calls])
            overlay.with_model(model.settings).without_search()
            if self.agent.release.traits.incognito:
                self._turn(overlay, HARMLESS_REQUEST, job)
            else:
                session = f"--session-key={self._private_session()}"
                self._local_turn(overlay, session, HARMLESS_REQUEST, job, apart=share_records)
