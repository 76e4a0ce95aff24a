"""The link to an engine in another process. Nothing here ever makes its caller wait for that process."""

import itertools
import os
import queue
import selectors
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memlight.api import wire
from memlight.api.events import Event
from memlight.api.request import Request
from memlight.desk.link.launch import Process, launch
from memlight.desk.vault import Vault
from memlight.model.language import _

# Counted rather than timed, so that a computer which slept does not take its engine for hung.
MOST_MISSED_BEATS = 6
_TIDYING_SECONDS = 10.0


class EngineLost(NamedTuple):
    """Says that the engine has gone, and these calls with it. The next call starts another."""

    cause: str
    calls: tuple[int, ...]


News = wire.Answer | wire.Progress | Event | EngineLost


class EngineFailure(Exception):
    """Says why there is no engine."""


def _lines(process: Process) -> Iterator[bytearray]:
    assert process.stdout
    line, missed = bytearray(), 0
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while missed < MOST_MISSED_BEATS:
            if not selector.select(wire.HEARTBEAT_SECONDS):
                missed += 1
                continue
            if not (chunk := os.read(process.stdout.fileno(), 2**20)):
                raise EngineFailure(_("It ended unexpectedly."))
            for number, part in enumerate(chunk.split(b"\n")):
                if number:
                    yield line
                    line, missed = bytearray(), 0
                line += part
                if len(line) > wire.MAX_LINE_BYTES:
                    too_much = _("It sent an answer of more than {size} MB.")
                    raise EngineFailure(too_much.format(size=wire.MAX_LINE_BYTES // 2**20))
    raise EngineFailure(_("It stopped answering."))


class EngineProcess:
    """One engine process, from its start to its end."""

    def __init__(self, vault: Vault) -> None:
        self.process: Process | None = None  # once it has started
        self._vault = vault
        self.calls: dict[int, Request[Any]] = {}
        self.outbox: queue.SimpleQueue[wire.ToEngine | None] = queue.SimpleQueue()
        self.is_closed = False

    def write(self) -> None:
        assert self.process and self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while message := self.outbox.get():
                line = memoryview(wire.encode(message))
                while line:
                    line = line[os.write(pipe.fileno(), line) :]

    def read(self, receive: Callable[[News], None]) -> str:
        """Returns why it ended."""
        assert self.process
        try:
            for line in _lines(self.process):
                if news := self.news_in(wire.decode(line, wire.FromEngine), len(line)):
                    receive(news)
        except EngineFailure as broken:
            return str(broken)
        except wire.ProtocolError:
            pass
        return _("It sent something that makes no sense.")

    def news_in(self, message: wire.FromEngine, size: int) -> News | None:
        if isinstance(message, wire.Heartbeat):
            return None
        if isinstance(message, wire.SecretWanted):
            self.want_secret(message)
            return None
        if not isinstance(message, wire.Answer):
            return message
        if (request := self.calls.get(message.number)) is None:
            raise wire.ProtocolError
        answer = wire.reply_to(request, message) if isinstance(message, wire.Replied) else message
        del self.calls[message.number]
        return answer

    def want_secret(self, wanted: wire.SecretWanted) -> None:
        _spawn(lambda: self.give_secret(wanted))  # a keyring can keep its caller waiting

    def give_secret(self, wanted: wire.SecretWanted) -> None:
        self.outbox.put(wire.Secret(wanted.number, self._vault.secret(wanted.name)))

    def end(self) -> None:
        """Ends the engine after a moment to roll back. The next one recovers what a kill cut short."""
        self.outbox.put(None)
        if not self.process:
            return
        for pipe in filter(None, (self.process.stdout, self.process.stderr)):
            pipe.close()
        with suppress(PermissionError):  # sudo takes no signal from us, and ends with its input
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_TIDYING_SECONDS)
            self.process.kill()
        self.process.wait()


def _spawn(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, name="link", daemon=True)
    thread.start()
    return thread


class EngineLink:
    """Sends calls to an engine. Each is answered once in `news`, or named in an `EngineLost`."""

    _connection_class = EngineProcess

    def __init__(
        self,
        command: Sequence[str],
        vault: Vault,
        environ: Mapping[str, str] | None = None,
        launched: Process | OSError | None = None,
    ) -> None:
        """`launched` is `command`, where that was started ahead."""
        self.news: queue.SimpleQueue[News] = queue.SimpleQueue()
        self.wake: Callable[[], object] = lambda: None  # called, on another thread, after each piece of news
        self.vault = vault
        self._command, self.environ, self._launched = command, environ, launched
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._connection: EngineProcess | None = None
        self._reader: threading.Thread | None = None

    def beside(self, command: Sequence[str]) -> "EngineLink":
        return EngineLink(command, self.vault, self.environ)

    @property
    def pid(self) -> int | None:
        process = self._connection.process if self._connection else None
        return process.pid if process else None

    def send(self, request: Request[Any], *, queued: bool = False) -> int:
        with self._lock:
            connection = self._connection = self._connection or self._connect()
            number = next(self._numbers)
            connection.calls[number] = request
            connection.outbox.put(wire.call_for(number, request, queued=queued))
        return number

    def cancel(self, number: int) -> None:
        if connection := self._connection:
            connection.outbox.put(wire.Cancel(number))

    def close(self) -> None:
        """Closes the engine's input. It answers what was sent, tidies up and ends."""
        if connection := self._connection:
            connection.is_closed = True
            connection.outbox.put(None)

    def wait(self, seconds: float) -> None:
        """Waits, after `close`, until the engine has gone."""
        if self._reader:
            self._reader.join(seconds)

    def _start(self) -> Process:
        process, self._launched = self._launched or launch(self._command, self.environ), None
        if isinstance(process, OSError):
            raise EngineFailure(_("It could not be started: {cause}.", cause=process.strerror))
        return process

    def _why_lost(self, cause: str, calls: Mapping[int, Request[Any]]) -> str:
        return _("The part of Memlight that does the checking stopped working. {cause}", cause=cause)

    def _connect(self) -> EngineProcess:
        connection, earlier = self._connection_class(self.vault), self._reader
        self._reader = _spawn(lambda: self._follow(connection, earlier))
        return connection

    def _follow(self, connection: EngineProcess, earlier: threading.Thread | None) -> None:
        def write() -> None:
            # The engine before may still hold the lock on a repair that this one is to settle.
            if earlier:
                earlier.join(2 * _TIDYING_SECONDS)
            connection.write()

        try:
            connection.process = self._start()
        except EngineFailure as broken:
            cause = str(broken)
        else:
            _spawn(write)
            cause = connection.read(self._tell)
        with self._lock:
            self._connection = None
            sentence = self._why_lost(cause, connection.calls)
            if connection.calls or not connection.is_closed:
                self.news.put(EngineLost(sentence, tuple(connection.calls)))
        self.wake()
        connection.end()

    def _tell(self, news: News) -> None:
        self.news.put(news)
        self.wake()
