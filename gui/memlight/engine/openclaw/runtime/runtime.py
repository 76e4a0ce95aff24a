"""What can be asked of OpenClaw, whichever way it is reached."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.tool_policy import READ_TOOL, SEARCH_TOOL
from memlight.engine.openclaw.config.loader import as_list, as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.groups.group_chats import Group
from memlight.engine.openclaw.groups.policies import limits_only
from memlight.engine.openclaw.groups.scope import session_suffix
from memlight.engine.openclaw.memory.trust import copy_records
from memlight.engine.openclaw.runtime.answers import (
    Answer,
    PromptReport,
    SearchResults,
    SessionView,
    read_search,
    search_failure,
    shaped,
)
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.engine.openclaw.runtime.overlay import Overlay
from memlight.engine.openclaw.runtime.scripted_model import HARMLESS_REQUEST, ScriptedModel
from memlight.model.language import _
from memlight.model.vocabulary import Reason, Route, SessionKind
from memlight.model.work import Job

MODEL_SECONDS = 120
WIDEST = 50  # the most results that a gateway returns


class Runtime(ABC):
    """Asks OpenClaw, leaving no session, transcript or recall count. Raises `CheckUnavailable`."""

    route: Route

    def __init__(self, agent: Agent, command_line: CommandLine) -> None:
        self.agent, self.command_line = agent, command_line

    @abstractmethod
    def workspace(self, job: Job) -> Path: ...

    @abstractmethod
    def index_problem(self, job: Job, *, may_search: bool) -> str | None:
        """Why OpenClaw will not use the index; empty if it will; None if that takes a search."""

    @abstractmethod
    def look(self, queries: Sequence[str], job: Job, *, prompt: bool = True) -> SessionView: ...

    @abstractmethod
    def ask(self, question: str, job: Job, *, may_search: bool = False) -> Answer:
        """One turn of the agent's own model, in a session that never existed and can only read memory."""

    @abstractmethod
    def clear_trust(self, name: str, job: Job) -> None:
        """Has OpenClaw's own tools overwrite and delete the file. The caller holds a copy."""

    @property
    def searches_quickly(self) -> bool:
        """Whether it searches with no start of OpenClaw. A gateway asks only the memory slot's plugin."""
        return self.route is Route.GATEWAY and not self.agent.other_memory_plugin

    def search_widely(self, query: str, job: Job) -> SearchResults:
        """Searches with no lowest score, to see what lies beyond the agent's own results."""
        return self._search_by_command(query, job, "--min-score=0", f"--max-results={WIDEST}")

    def _search_by_command(self, query: str, job: Job, *options: str) -> SearchResults:
        with self.command_line.using(Overlay(self.agent).pinned().values) as env:
            arguments = ("memory", "search", f"--agent={self.agent.id}", f"--query={query}", *options)
            answer = attempt(lambda: self.command_line.ask(job, *arguments, env=env))
        if isinstance(answer, CheckUnavailable):
            raise search_failure(str(answer)) if answer.reason is Reason.OPENCLAW_FAILED else answer
        return read_search(answer)

    def other_runtime(self) -> str | None:
        return self.agent.other_runtime

    def settings_lag(self, job: Job) -> bool:
        """Whether a running gateway has yet to take in the config on disk."""
        return False

    def surely_accepts(self, config: Mapping[str, Any], job: Job) -> bool:
        """Whether this config in place of the agent's is known to be valid without a start of OpenClaw."""
        return False

    def apply_settings(self, job: Job, *, restart: bool) -> None:  # noqa: B027
        """Waits until the config on disk is in force. The command line reads it anew each time."""

    def forget(self, session: str, job: Job) -> bool:
        """Removes what an interrupted gateway probe left. False when that has to wait for the gateway."""
        return False

    def close(self) -> None:  # noqa: B027
        pass

    def catch_up(self, done: Callable[[], bool], job: Job) -> None:
        """Has the index take in a change of our own."""
        if not done():
            self.sync(job, rebuild=False)

    def sync(self, job: Job, *, rebuild: bool) -> None:
        try:
            self.command_line.index(job, self.agent.id, rebuild=rebuild)
        except CheckUnavailable as error:
            raise (search_failure(str(error)) if error.reason is Reason.OPENCLAW_FAILED else error) from None

    def report_apart(self, kind: SessionKind, job: Job) -> PromptReport:
        """The prompt report of a turn with our own model, in a throw-away state folder."""
        name = os.urandom(8).hex()
        session = f"--session-key=agent:{self.agent.id}:{session_suffix(kind, name)}"
        if self.agent.release.traits.sessions_by_id:
            if kind is not SessionKind.MAIN:
                raise CheckUnavailable(Reason.NO_SAFE_PROBE, _("Update OpenClaw to test this kind of chat."))
            session = f"--session-id={name}"
        with ScriptedModel() as model:
            overlay = Overlay(self.agent).for_turn(()).with_model(model.settings).without_search()
            answer = self._local_turn(overlay, session, HARMLESS_REQUEST, job, apart=copy_records)
        report = shaped(dig(answer, "meta", "systemPromptReport"), PromptReport)
        # Only where the rule is known are the copied records known to be all of them.
        return structs.replace(report, apart=not self.agent.release.trust_known)

    def tools_of_groups(self, job: Job) -> dict[str, tuple[str, ...]]:
        """The tools of each group that has a session, by name. Only a gateway tells."""
        return {}

    def use_tool(self, name: str, arguments: Mapping[str, Any], job: Job) -> Any:
        """The answer of one of the agent's tools. Only a gateway runs a tool with no turn."""
        raise CheckUnavailable(Reason.GATEWAY_LOST)

    def try_chat(self, message: str, job: Job) -> str:
        """A real turn, which plugins see, with our model. Returns what they added to the message."""
        raise CheckUnavailable(Reason.GATEWAY_LOST)

    def can_try_group(self, group: Group) -> bool:
        return not (self.agent.release.traits.sessions_by_id or limits_only(group) is None)

    def try_group(self, group: Group, job: Job) -> tuple[str, ...]:
        """The tools that the group's own limits leave to our model, in a throw-away state folder."""
        suffix = session_suffix(SessionKind.GROUP, group.chat_id or os.urandom(8).hex())
        with ScriptedModel() as model:
            overlay = Overlay(self.agent).for_group(limits_only(group) or {}).with_model(model.settings)
            session = f"--session-key=agent:{self.agent.id}:{suffix}"
            self._local_turn(overlay, session, HARMLESS_REQUEST, job, apart=copy_records)
        if model.offered is None:
            raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD)
        return tuple(sorted(map(str, model.offered)))

    def _local_turn(
        self,
        overlay: Overlay,
        session: str,
        message: str,
        job: Job,
        *,
        apart: Callable[[Agent, Path], None] | None = None,
    ) -> Any:
        """Runs one local turn. With `apart`, in a throw-away state folder that this function fills."""
        self._require_no_listener()
        seconds = max(5, int(MODEL_SECONDS * self.command_line.patience))
        options = (f"--agent={self.agent.id}", session, f"--message={message}", f"--timeout={seconds}")
        config = (overlay.apart() if apart else overlay).values
        with self.command_line.using(config, apart=bool(apart)) as env:
            if apart:
                apart(self.agent, Path(env["OPENCLAW_STATE_DIR"]))
            return self.command_line.ask(job, "agent", "--local", *options, env=env)

    def _reading_tools(self, may_search: bool) -> list[str]:
        return ([SEARCH_TOOL] if may_search else []) + ([READ_TOOL] if self.agent.can_read_notes else [])

    def _private_session(self) -> str:
        """The key of a new incognito session, which is never written down or indexed."""
        return f"agent:{self.agent.id}:dashboard:incognito-memlight-{os.urandom(8).hex()}"

    def _own_entry(self, listed: Any) -> Any:
        for entry in as_list(listed):
            if dig(entry, "id") == self.agent.id and as_text(dig(entry, "workspace")):
                return entry
        raise CheckUnavailable(Reason.AGENT_NOT_FOUND if as_list(listed) else Reason.ANSWER_NOT_UNDERSTOOD)

    def _require_no_listener(self) -> None:
        """Raises where another memory plugin may take notes of any turn."""
        if plugin := self.agent.other_memory_plugin:
            raise CheckUnavailable(Reason.OTHER_PLUGIN, plugin)

    def _require_safe_probe(self) -> None:
        self._require_no_listener()
        if not self.agent.release.traits.incognito:
            raise CheckUnavailable(
                Reason.NO_SAFE_PROBE, _("This version of OpenClaw would keep the test as a chat. Update it.")
            )
        if other := self.other_runtime():
            message = _(
                "The agent runs in “{name}”, whose tools Memlight cannot switch off. Ask the agent yourself."
            )
            raise CheckUnavailable(Reason.NO_SAFE_PROBE, message.format(name=other))
