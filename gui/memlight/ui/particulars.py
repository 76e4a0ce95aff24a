"""What only the agent in view needs: its untracked records, and since when a light has failed."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from msgspec import Struct

from memlight.api.report import FoundRecord
from memlight.engine.check.report import Report
from memlight.engine.store import timeline
from memlight.engine.store.history import History
from memlight.model.vocabulary import Layer, Light
from memlight.model.work import Job, Refused
from memlight.ui.agent import Agent
from memlight.ui.work import Task

if TYPE_CHECKING:
    from memlight.ui.window import Window


class _Found(Struct, frozen=True):
    records: tuple[FoundRecord, ...]
    since: dict[Layer, datetime | None]


class Particulars:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._history = History(window.board.services.store)
        self._report: Report | None = None
        self._task: Task | None = None

    def follow(self, agent: Agent | None) -> None:
        report, board = agent.report if agent else None, self._window.board
        if report is self._report:
            return
        self._report = report
        if self._task:
            self._task.abandon()
        if report is None:
            return

        def find(job: Job) -> _Found:
            from memlight.engine.check.tracking import found_records

            failing = [each.layer for each in report.diagnosis.findings if each.light is Light.FAIL]
            since = {layer: self._since(report, layer) for layer in failing}
            # Not a result of this task, which a newer report may overtake: it is given only once.
            if notice := self._history.take_notice():
                board.noticed.emit(notice)
            with suppress(Refused):  # whatever keeps the files from being read is already on the lights
                return _Found(found_records(board.services, report.target), since)
            return _Found((), since)

        self._task = board.worker.start(find, self._show, board.noticed.emit, queued=True)

    def _since(self, report: Report, layer: Layer) -> datetime | None:
        """A fault that Memlight met at its first look, a moment ago, may have been there for months."""
        events = self._history.timeline(report.target)
        start = timeline.since(reversed(events), layer)
        if start and start == events[-1].time and report.diagnosis.checked_at - start < timedelta(days=1):
            return None
        return start

    def _show(self, found: _Found) -> None:
        page = self._window.page
        page.records.show_found(found.records)
        for layer, light in page.lights.rows.items():
            light.show_since(found.since.get(layer))
