"""Decides which reports are worth a notification."""

from datetime import datetime, timedelta

from memlight.api.events import Alarm
from memlight.engine.check.report import Report
from memlight.model.catalogue import STATES
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Layer, Light, State

# OpenClaw indexes only while its gateway runs, and only from the agent's first search on.
STALE_FOR = timedelta(minutes=30)


class Alarms:
    def __init__(self) -> None:
        self._known: dict[Target, dict[Layer, State]] = {}
        self._stale_since: dict[Target, datetime] = {}

    def note(self, report: Report) -> Alarm | None:
        """Failures that begin together give one alarm, for the first of them."""
        target, diagnosis = report.target, report.diagnosis
        first_look = target not in self._known
        known = self._known.setdefault(target, {})
        astray = Light.FAIL in (diagnosis[Layer.WORKSPACE].light, diagnosis[Layer.FILE].light)
        new = []
        for finding in diagnosis.findings:
            layer, state = finding.layer, finding.state
            if finding.light is Light.UNKNOWN:
                # Losing sight of a failure does not end it.
                continue
            if layer is Layer.INDEX and state is not State.SEARCH_STALE:
                self._stale_since.pop(target, None)
            if finding.light is not Light.FAIL:
                known.pop(layer, None)
            elif known.get(layer) is not state:
                if state is State.SEARCH_STALE and not first_look:
                    since = self._stale_since.setdefault(target, diagnosis.checked_at)
                    if astray or diagnosis.checked_at - since < STALE_FOR:
                        continue
                known[layer] = state
                new.append(state)
        if first_look or not new:
            return None
        entry = STATES[new[0]]
        name = report.snapshot.agent.name if report.snapshot else target.agent
        title = _("{agent}: {trouble}", agent=name, trouble=entry.title)
        return Alarm(target, title, entry.impact, diagnosis.checked_at, frozenset(new))
