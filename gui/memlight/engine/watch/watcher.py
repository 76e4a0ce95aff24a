"""Tells when an agent's free check is worth running again. It starts no process and calls no provider."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

from memlight.engine.agent import snapshot
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.services import Services
from memlight.engine.watch.agent_watch import AgentWatch
from memlight.model.target import Target
from memlight.model.work import Refused

_QUIET_MS, _LONGEST_BURST_MS, _TICK_MS = 100, 400, 200
_COMMIT_SECONDS = 2.0
# A gateway writes conversations to the same databases all the time.
_CHATTER_SECONDS = 5.0
# For what sends no event: network disks, and on macOS a file that stays open.
_SWEEP_SECONDS = 30.0
_WITHOUT_EVENTS_SECONDS = 2.0
_STALE_REMINDER_SECONDS = 300
_CLOCK_GRAIN_NS = 20_000_000


class _Watch:
    """When to look at one agent. Times are the wall clock's, which also runs while the computer sleeps."""

    def __init__(self, services: Services, target: Target, wanted_since_ns: int) -> None:
        self._services, self._target = services, target
        self.watched = AgentWatch(services, target)
        now = time.time()
        stamps = list(filter(None, self.watched.files.values()))
        self._missed = any(each[3] >= wanted_since_ns - _CLOCK_GRAIN_NS for each in stamps)
        ends = (math.ceil(each[2] / 1e9 + snapshot.INDEXING_SECONDS) for each in stamps)
        self._grace_ends = {end for end in ends if 0 < end - now < 2 * snapshot.INDEXING_SECONDS}
        self._remind_at = now + _STALE_REMINDER_SECONDS
        self._swept_at = now
        self._read_rows_at = math.inf
        self._fruitless_at = -math.inf

    def has_news(self, paths: Iterable[str], *, sweep: bool) -> bool:
        now, watched, touched = time.time(), self.watched, set(paths)
        sweep |= abs(now - self._swept_at) > _SWEEP_SECONDS
        self._swept_at = now if sweep else self._swept_at
        news, self._missed = self._missed, False
        looking = sweep or any(map(watched.concerns_files, touched))
        if looking and watched.files_changed():
            news = True
            self._grace_ends.add(math.ceil(now + snapshot.INDEXING_SECONDS))
        written = (looking or not touched.isdisjoint(watched.databases)) and watched.databases_written()
        return self._rows_changed(now, written) | self._index_lags(now) | news

    def _rows_changed(self, now: float, written: bool) -> bool:
        resting = abs(now - self._fruitless_at) < _CHATTER_SECONDS
        if written and resting:
            self._read_rows_at = self._fruitless_at + _CHATTER_SECONDS
            return False
        if not written and now < self._read_rows_at:
            return False
        # A write is seen before it is committed, so each is followed by one more look.
        self._read_rows_at = now + _COMMIT_SECONDS if written else math.inf
        changed = self.watched.rows_changed()
        if written and not changed:
            self._fruitless_at = now
        return changed

    def _index_lags(self, now: float) -> bool:
        """Whether the index is pending or stale, which time alone can make worse."""
        ended = {end for end in self._grace_ends if end <= now}
        if not ended and now < self._remind_at:
            return False
        self._grace_ends -= ended
        lags = False
        with suppress(CheckUnavailable):
            look = snapshot.AgentSnapshot(self._services, self._target)
            lags = look.indexes_notes and bool(look.drift.all)
        self._remind_at = now + _STALE_REMINDER_SECONDS if lags else math.inf
        return lags


class Watcher:
    """Watches agents' files. `on_change` is called on the watcher's own thread."""

    def __init__(
        self, services: Services, targets: Iterable[Target], on_change: Callable[[Target], object]
    ) -> None:
        self._services, self._on_change = services, on_change
        self._wanted: dict[Target, int] = {}
        self._watches: dict[Target, _Watch] = {}
        self._interrupted = threading.Event()
        self._stopping = False
        self._thread: threading.Thread | None = None
        self.set_targets(targets)

    def set_targets(self, targets: Iterable[Target]) -> None:
        wanted = {target: self._wanted.get(target) or time.time_ns() for target in targets}
        if wanted != self._wanted:
            self._wanted = wanted
            self._interrupted.set()

    def start(self) -> None:
        if self._thread is None:
            self._stopping = False
            self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """Stops watching. Once this has returned, `on_change` is not called again."""
        thread, self._thread = self._thread, None
        self._stopping = True
        self._interrupted.set()
        if thread and thread is not threading.current_thread():
            thread.join()

    def _run(self) -> None:
        while not self._stopping:
            self._interrupted.clear()
            self._watches = {
                target: watch for target, watch in self._watches.items() if target in self._wanted
            }
            self._look((), sweep=not self._watches)
            try:
                self._follow_events()
            except FileNotFoundError:
                # A folder went between the look and the watch.
                self._look((), sweep=True)
                self._interrupted.wait(_QUIET_MS / 1000)
            except (OSError, RuntimeError, ValueError):
                # The system has no watch to spare, or a name is not text.
                self._look((), sweep=True)
                self._interrupted.wait(_WITHOUT_EVENTS_SECONDS)

    def _folders(self) -> set[str]:
        return {folder for watch in self._watches.values() for folder in watch.watched.folders}

    def _follow_events(self) -> None:
        """Returns when the folders to watch are no longer the same."""
        import watchfiles

        if self._stopping or not (folders := self._folders()):
            self._interrupted.wait(0 if self._stopping else _WITHOUT_EVENTS_SECONDS)
            return
        batches = watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=_LONGEST_BURST_MS,
            step=_QUIET_MS,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self._interrupted,
            raise_interrupt=False,
            recursive=False,
            ignore_permission_denied=True,
        )
        with closing(batches):
            for number, batch in enumerate(batches):
                # The first sweep covers the moment in which nothing was watching.
                self._look([path for _change, path in batch], sweep=number == 0)
                replaced = any(
                    path in folders and kind is not watchfiles.Change.modified for kind, path in batch
                )
                if replaced or self._folders() != folders:
                    return

    def _look(self, paths: Iterable[str], *, sweep: bool) -> None:
        for target, since in self._wanted.items():
            # What cannot be read now is the check's to report, and is tried again at the next look.
            news = False
            with suppress(Refused, OSError):
                if target not in self._watches:
                    self._watches[target] = _Watch(self._services, target, since)
                news = self._watches[target].has_news(paths, sweep=sweep)
            if news and not self._stopping:
                self._on_change(target)
