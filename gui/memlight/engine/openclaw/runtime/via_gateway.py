"""Asking OpenClaw through its running gateway."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.model_choice import BUILT_IN_RUNTIMES
from memlight.engine.openclaw.agent.tool_policy import SEARCH_TOOL
from memlight.engine.openclaw.chats.message_frames import added_to
from memlight.engine.openclaw.config.loader import as_list, as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.groups.group_chats import groups
from memlight.engine.openclaw.memory.first_run import would_be_seeded
from memlight.engine.openclaw.memory.index import read_index
from memlight.engine.openclaw.runtime.answers import (
    COMMAND,
    Answer,
    PromptReport,
    SearchResults,
    SessionView,
    failure,
    read_search,
    report_in,
    search_failure,
    shaped,
    tools_of_sessions,
    turn_failure,
    would_reset,
)
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.engine.openclaw.runtime.gateway import GatewayConnection, Rejected
from memlight.engine.openclaw.runtime.gateway_link import GatewayLink
from memlight.engine.openclaw.runtime.runtime import MODEL_SECONDS, WIDEST, Runtime
from memlight.engine.openclaw.runtime.schema import is_surely_accepted
from memlight.engine.openclaw.runtime.scripted_model import (
    HARMLESS_REQUEST,
    MODEL,
    clearing_calls,
    configured_model,
)
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.vocabulary import Reason, Route, SessionKind
from memlight.model.work import Job

_WATCHER_SECONDS = 15


class SessionLog(Protocol):
    """Keeps the names of probe sessions on disk while they exist."""

    def opened(self, session: str) -> None: ...
    def closed(self, session: str) -> None: ...


class ViaGateway(Runtime):
    route = Route.GATEWAY

    def __init__(
        self,
        agent: Agent,
        command_line: CommandLine,
        connect: Callable[[Job], GatewayConnection],
        ledger: SessionLog,
        job: Job,
    ) -> None:
        super().__init__(agent, command_line)
        self._link, self._ledger = GatewayLink(connect, command_line.patience, job), ledger
        self._entry: Any = None
        self._tool_works = False

    @property
    def _gateway(self) -> GatewayConnection:
        return self._link.connection

    def close(self) -> None:
        self._gateway.close()

    def workspace(self, job: Job) -> Path:
        self._entry = self._own_entry(dig(self._gateway.call(job, "agents.list"), "agents"))
        return Path(self._entry["workspace"])

    def other_runtime(self) -> str | None:
        name = as_text(dig(self._entry, "agentRuntime", "id"))
        return super().other_runtime() if name in BUILT_IN_RUNTIMES else name

    def tools_of_groups(self, job: Job) -> dict[str, tuple[str, ...]]:
        return tools_of_sessions(partial(self._gateway.call, job), self.agent.id, groups(self.agent))

    def use_tool(self, name: str, arguments: Mapping[str, Any], job: Job) -> Any:
        return self._gateway.call(job, "tools.invoke", name=name, agentId=self.agent.id, args=arguments)

    def search_widely(self, query: str, job: Job) -> SearchResults:
        if not self.searches_quickly:
            return super().search_widely(query, job)
        return read_search(self._search(query, job, minScore=0, maxResults=WIDEST))

    def _search(self, query: str, job: Job, **options: int) -> Any:
        """Searches through the gateway. Unlike the agent's tool, this records no recall."""
        # Left to itself, the gateway gives its operator more results than the agent gets.
        options.setdefault("maxResults", self.agent.result_count)
        try:
            return self._gateway.call(job, "memory.search", agentId=self.agent.id, query=query, **options)
        except Rejected as error:
            raise search_failure(str(error)) from error

    def index_problem(self, job: Job, *, may_search: bool) -> str | None:
        if not (may_search and self.searches_quickly):
            return None
        answer = self._search(os.urandom(6).hex(), job)
        warning = as_text(dig(answer, "warning"))
        return warning if dig(answer, "stale") and "code:" in warning else ""

    def _try_tool(self, job: Job) -> None:
        """Shows that the agent itself can search, and starts the file watcher. No hit means no recall."""
        if self._tool_works:
            return
        arguments = {"query": os.urandom(8).hex(), "minScore": 1, "maxResults": 1}
        answer = self.use_tool(SEARCH_TOOL, arguments, job)
        if dig(answer, "ok") is not True:
            message = as_text(dig(answer, "error", "message"))
            denied = dig(answer, "error", "code") in ("not_found", "forbidden")
            raise CheckUnavailable(Reason.TOOL_DENIED, message) if denied else search_failure(message)
        read_search(dig(answer, "output", "details"))
        self._tool_works = True

    def catch_up(self, done: Callable[[], bool], job: Job) -> None:
        if done():
            return
        # The gateway's own indexer is much quicker than a start of the command line.
        watching = not isinstance(attempt(self._try_tool, job), CheckUnavailable)
        if not (watching and self._await_watcher(done, job)):
            if self.settings_lag(job):
                # The command line would rebuild the index under settings that the gateway does not have.
                raise CheckUnavailable(Reason.RESTART_NEEDED)
            self.sync(job, rebuild=False)

    def _await_watcher(self, done: Callable[[], bool], job: Job) -> bool:
        """Waits for as long as the index keeps changing. A second indexer would pay for it all again."""
        indexed = read_index(self.agent).hashes
        while not self._link.poll(done, _WATCHER_SECONDS, job):
            earlier, indexed = indexed, read_index(self.agent).hashes
            if indexed == earlier:
                return False
        return True

    def look(self, queries: Sequence[str], job: Job, *, prompt: bool = True) -> SessionView:
        def searches() -> tuple[SearchResults, ...]:
            if queries:
                self._try_tool(job)
            if not self.searches_quickly:
                return tuple(self._search_by_command(query, job) for query in queries)
            return tuple(read_search(self._search(query, job)) for query in queries)

        return SessionView(attempt(self._report, job) if prompt else None, attempt(searches))

    @contextmanager
    def _session(self, job: Job, key: str = "") -> Iterator[str]:
        session = key or self._private_session()
        self._ledger.opened(session)
        try:
            yield session
        finally:
            tidying = job.uncancellable()
            if self.forget(session, tidying) or (
                self._link.reconnect(tidying) and self.forget(session, tidying)
            ):
                self._ledger.closed(session)

    def forget(self, session: str, job: Job) -> bool:
        name = session.rpartition("incognito-")[2]
        try:
            for entry in as_list(
                dig(self._gateway.call(job, "cron.list", includeDisabled=True, query=name), "jobs")
            ):
                if dig(entry, "name") == name:
                    self._gateway.call(job, "cron.remove", id=entry["id"])
            self._gateway.call(job, "sessions.delete", key=session)
        except Rejected as error:
            return "not found" in str(error).lower() or "unknown session" in str(error).lower()
        except CheckUnavailable:
            return False
        return True

    def _report(self, job: Job) -> PromptReport:
        askable = not would_be_seeded(self.agent) and not would_reset(self.agent.config)
        answer = self._ask_for_context(job) if askable else None
        report = attempt(shaped, answer, PromptReport)
        if isinstance(report, CheckUnavailable):
            return self.report_apart(SessionKind.MAIN, job)
        if real(report.workspace_dir) != real(self.agent.workspace) and not dig(
            answer, "sandbox", "sandboxed"
        ):
            # After a live change of workspace this command keeps describing the old one.
            return self.report_apart(SessionKind.MAIN, job)
        return report

    def _ask_for_context(self, job: Job) -> Any:
        """Asks for the prompt report by chat command. None where the settings bar it."""
        with self._session(job) as session:
            self._gateway.call(
                job,
                "sessions.create",
                key=session,
                agentId=self.agent.id,
                incognito=True,
                displayName="Memlight",
            )
            try:
                self._send(session, COMMAND, job)
            except Rejected as error:
                if error.code != "INVALID_REQUEST":
                    raise
                return None
            # The event's own text is cut short.
            return report_in(self._gateway.call(job, "chat.history", sessionKey=session, maxChars=500_000))

    def _send(self, session: str, message: str, job: Job, **options: bool) -> None:
        """Sends a chat message, and waits for the end of its turn."""
        run = os.urandom(8).hex()
        self._gateway.call(
            job, "chat.send", sessionKey=session, message=message, idempotencyKey=run, **options
        )

        def is_end(chat: Any) -> bool:
            return dig(chat, "runId") == run and dig(chat, "state") in ("final", "error", "aborted")

        end = self._gateway.event(job, "chat", is_end)
        if end["state"] != "final":
            raise failure(as_text(end.get("errorMessage")))

    def try_chat(self, message: str, job: Job) -> str:
        # Not incognito, since plugins may recall nothing there.
        key = f"agent:{self.agent.id}:dashboard:memlight-{os.urandom(8).hex()}"
        with configured_model(self.agent) as model, self._session(job, key):
            options = {"agentId": self.agent.id, "model": MODEL, "displayName": "Memlight"}
            self._gateway.call(job, "sessions.create", key=key, **options)
            # OpenClaw would obey a "/model" or "/think" anywhere in the owner's words.
            self._send(key, message, job, suppressCommandInterpretation=True)
        if not (sent := [each for each in model.messages if message in each]):
            raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD)
        return added_to(sent[-1], message)

    def _scheduled_turn(self, message: str, tools: Sequence[str], job: Job, **more: Any) -> Answer:
        """Runs a turn as a one-off job, the only route that narrows tools and changes no setting."""
        seconds = max(5, int(MODEL_SECONDS * self.command_line.patience))
        turn = {"kind": "agentTurn", "message": message, "toolsAllow": tools, "timeoutSeconds": seconds}
        with self._session(job) as session:
            added = self._gateway.call(
                job,
                "cron.add",
                name=session.rpartition("incognito-")[2],
                agentId=self.agent.id,
                enabled=False,
                schedule={"kind": "at", "at": f"{time.gmtime().tm_year + 5}-01-01T00:00:00Z"},
                sessionTarget=f"session:{session}",
                wakeMode="now",
                payload={**turn, "fallbacks": [], **more},
                delivery={"mode": "none"},
                failureAlert=False,
            )
            if dig(added, "payload", "toolsAllow") != list(tools) or dig(added, "delivery", "mode") != "none":
                raise CheckUnavailable(
                    Reason.NO_SAFE_PROBE, _("The gateway did not accept the limits of the test.")
                )
            self._gateway.call(job, "cron.run", id=added["id"], mode="force")
            end = self._gateway.event(
                job,
                "cron",
                lambda event: dig(event, "jobId") == added["id"] and dig(event, "action") == "finished",
                seconds=MODEL_SECONDS * 2 + 60,
            )
        if end.get("status") != "ok":
            raise turn_failure(as_text(end.get("error")))
        return Answer(as_text(end.get("summary")), shaped(dig(end, "usage", "total_tokens") or 0, int))

    def ask(self, question: str, job: Job, *, may_search: bool = False) -> Answer:
        self._require_safe_probe()
        if would_be_seeded(self.agent):
            message = _(
                "A first chat would add OpenClaw’s starter files to its folder. Talk to the agent once."
            )
            raise CheckUnavailable(Reason.NO_SAFE_PROBE, message)
        # While dreaming is on, a search counts as a recall here, and this route cannot switch that off.
        return self._scheduled_turn(question, self._reading_tools(may_search), job)

    def clear_trust(self, name: str, job: Job) -> None:
        with configured_model(self.agent, calls := clearing_calls(name)):
            # Never cut short: the turn must be over before the text is put back.
            self._scheduled_turn(
                HARMLESS_REQUEST, [tool for tool, _a in calls], job.uncancellable(), model=MODEL
            )

    def settings_lag(self, job: Job) -> bool:
        return self._link.settings_lag(job)

    def surely_accepts(self, config: Mapping[str, Any], job: Job) -> bool:
        def look_up(path: str) -> Any:
            return self._gateway.call(job, "config.schema.lookup", path=path)

        return is_surely_accepted(self.agent.config.written, config, look_up)

    def apply_settings(self, job: Job, *, restart: bool) -> None:
        if self._link.apply_settings(self.agent.profile, job, restart=restart):
            self._tool_works = False
