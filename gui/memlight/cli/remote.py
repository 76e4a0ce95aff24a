"""Sends requests to an engine on another machine, with ssh's questions put at the terminal."""

import getpass
import queue
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from memlight.api import wire
from memlight.api.events import Event
from memlight.api.request import Request
from memlight.cli.output import tell
from memlight.desk.link.child import EngineLost
from memlight.desk.link.remote import RemoteLink
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.ssh_prompts import PromptKind, SshPrompt
from memlight.desk.vault import Vault
from memlight.model.language import _
from memlight.model.work import Cancelled, Job, Refused, Unreachable

R = TypeVar("R")
_PARTING_SECONDS = 5


def _put(question: SshPrompt) -> None:
    tell(question.prompt)
    if question.wanted in (PromptKind.NOTHING, PromptKind.ELSEWHERE):
        return
    # Nothing has begun that would need tidying up, so Ctrl+C may end the wait for an answer.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        is_secret = question.wanted in (PromptKind.PASSPHRASE, PromptKind.SECRET)
        question.answer(getpass.getpass("") if is_secret else input())
    except EOFError:
        raise Cancelled from None
    finally:
        signal.signal(signal.SIGINT, usual)


class RemoteClient:
    def __init__(self, machine: Machine, vault: Vault, on_event: Callable[[Event], object], job: Job) -> None:
        self._link, self._on_event = RemoteLink(machine, vault), on_event
        self._questions: queue.SimpleQueue[SshPrompt] = queue.SimpleQueue()
        # A scheduled check has nobody to ask.
        self._link.attend(job, self._questions.put if sys.stdin and sys.stdin.isatty() else None)

    def call(self, request: Request[R], job: Job) -> R:
        number, is_stopping = self._link.send(request), False
        while True:
            if job.is_cancelled and not is_stopping:
                is_stopping = True
                self._link.cancel(number)
            if not self._questions.empty():
                _put(self._questions.get())
            with suppress(queue.Empty):
                match news := self._link.news.get(timeout=0.1):
                    case EngineLost(cause):
                        job.stop_if_cancelled()
                        raise Unreachable(cause)
                    case wire.Progress():
                        job.uncancellable().step(news.label)
                    case wire.Replied():
                        reply: R = news.reply
                        return reply
                    case wire.Declined():
                        raise Refused(news.cause)
                    case wire.Stopped():
                        raise Cancelled
                    case wire.Crashed():
                        raise Refused(_("this is a fault in Memlight. A note of it is in its log there."))
                    case _:
                        self._on_event(news)

    def close(self) -> None:
        self._link.close()
        self._link.wait(_PARTING_SECONDS)
