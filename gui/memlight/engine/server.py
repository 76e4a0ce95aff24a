"""Serves requests on standard input and output, and tidies up when the input ends."""

import itertools
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from memlight.api import wire
from memlight.api.request import Request
from memlight.engine.agent.practice import practice_services
from memlight.engine.dispatch import Engine
from memlight.engine.services import Services
from memlight.files import crash_log
from memlight.model.language import _
from memlight.model.work import Cancelled, Job, Refused

# For a request that only uses the disk. One that hangs on a dead drive must not hold up the others.
DISK_SECONDS = 60.0
_SECRET_SECONDS = 20.0
# What has not tidied up by then is left to the journal, and to the next engine.
_TIDYING_SECONDS = 600.0


def _spawn(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


class Server:
    def __init__(self, output: BinaryIO, adapt: Callable[[Services], Services] = lambda usual: usual) -> None:
        self._output = output
        self._writing = threading.Lock()
        self._jobs: dict[int, Job] = {}  # until they are answered
        self._answered = threading.Condition()
        self._queue: queue.SimpleQueue[tuple[int, Request[Any], Job]] = queue.SimpleQueue()
        self._numbers = itertools.count()
        self._secrets: dict[int, queue.SimpleQueue[str | None]] = {}
        self._has_desk = True
        self.heartbeat_seconds = wire.HEARTBEAT_SECONDS
        self.services = adapt(Services.for_this_user(self))
        self._engine = Engine(self.services, self._send)

    def secret(self, name: str) -> str | None:
        number = next(self._numbers)
        answer = self._secrets[number] = queue.SimpleQueue()
        self._send(wire.SecretWanted(number, name))
        try:
            return answer.get(self._has_desk, _SECRET_SECONDS)
        except queue.Empty:
            return None
        finally:
            del self._secrets[number]

    def listen(self, source: BinaryIO) -> None:
        """Returns when the input ends, or makes no sense."""
        _spawn(self._beat)
        _spawn(self._work_off_queue)
        with suppress(wire.ProtocolError, OSError):
            while line := source.readline(wire.MAX_LINE_BYTES):
                self._receive(wire.decode(line, wire.ToEngine))

    def wind_down(self) -> None:
        """Cancels all work. A repair rolls back, or finishes if it is past the point for that."""
        self._has_desk = False
        for waiting in list(self._secrets.values()):
            waiting.put(None)
        with self._answered:
            for job in self._jobs.values():
                job.cancel()
            self._answered.wait_for(lambda: not self._jobs, _TIDYING_SECONDS)

    def _receive(self, message: wire.ToEngine) -> None:
        match message:
            case wire.Call(number):
                request = wire.request_in(message)
                job = Job(lambda step: self._send(wire.Progress(number, step)))
                with self._answered:
                    self._jobs[number] = job
                    if not self._has_desk:
                        job.cancel()
                if message.queued:
                    self._queue.put((number, request, job))
                else:
                    _spawn(self._see_through, number, request, job)
            case wire.Cancel(number) if running := self._jobs.get(number):
                running.cancel()
            case wire.Secret(number, value) if waiting := self._secrets.get(number):
                waiting.put(value)

    def _work_off_queue(self) -> None:
        while True:
            self._see_through(*self._queue.get())

    def _see_through(self, number: int, request: Request[Any], job: Job) -> None:
        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        _spawn(lambda: lines.put(self._answer(number, request, job)))
        try:
            line = lines.get(timeout=None if request.takes_long else DISK_SECONDS)
        except queue.Empty:
            job.cancel()
            late = _("Reading the files took over {seconds:.0f} seconds. A disk may not be answering.")
            line = wire.encode(wire.Declined(number, late.format(seconds=DISK_SECONDS)))
        self._write(line)
        with self._answered:
            self._jobs.pop(number, None)
            self._answered.notify_all()

    def _answer(self, number: int, request: Request[Any], job: Job) -> bytes:
        try:
            line = wire.encode(wire.Replied(number, self._engine.call(request, job)))
            if len(line) > wire.MAX_LINE_BYTES:
                too_much = _("This is more than the {size} MB that the window can show.")
                raise Refused(too_much.format(size=wire.MAX_LINE_BYTES // 2**20))
        except Cancelled:
            return wire.encode(wire.Stopped(number))
        except Refused as refusal:
            return wire.encode(wire.Declined(number, str(refusal)))
        except Exception as error:
            crash_log.note(error)
            return wire.encode(wire.Crashed(number))
        return line

    def _beat(self) -> None:
        while True:
            time.sleep(self.heartbeat_seconds)
            self._send(wire.Heartbeat())

    def _send(self, message: wire.FromEngine) -> None:
        self._write(wire.encode(message))

    def _write(self, line: bytes) -> None:
        # With nobody left to read it, a repair must still come to its end.
        with self._writing, suppress(OSError):
            self._output.write(line)
            self._output.flush()


def main(*, practice: bool = False) -> NoReturn:
    if practice:
        run(lambda output: Server(output, practice_services))
    run(Server)


def run(make_server: Callable[[BinaryIO], Server]) -> NoReturn:
    # Nothing else may read or print on these, be it a library or a child.
    source, output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    server = make_server(output)
    ends: queue.SimpleQueue[object] = queue.SimpleQueue()

    def listen() -> None:
        server.listen(source)
        ends.put(None)

    def crashed(report: threading.ExceptHookArgs) -> None:
        """Ends the engine, which would leave old lights on without its watcher. The desk starts another."""
        crash_log.note(report.exc_value or RuntimeError())
        ends.put(None)

    threading.excepthook = crashed
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, lambda number, frame: ends.put(None))
    sys.setswitchinterval(0.001)  # so that a typed word is not kept waiting by a check
    _spawn(listen)
    ends.get()
    server.wind_down()
    os._exit(0)  # a thread may still hang on a disk, and nothing is left to save
