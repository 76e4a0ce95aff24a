"""Diagnoses for tests of what is done with one."""

from datetime import UTC, datetime, timedelta

from memlight.model.catalogue import STATES
from memlight.model.findings import Diagnosis, Finding
from memlight.model.vocabulary import Confidence, Depth, Layer, Light, Reason, State

START = datetime(2026, 10, 1, 12, tzinfo=UTC)


def at(minute):
    return START + timedelta(minutes=minute)


def diagnosis(*states, minute=0, facts=None, unchecked=(), **fields):
    """Every layer passes unless it has one of `states` or is `unchecked`. `facts` go to the Startup layer."""

    def finding(layer):
        state = next((state for state in states if STATES[state].layer is layer), State.OK)
        light, reason = STATES[state].light if state in STATES else Light.PASS, None
        if layer in unchecked:
            state, light, reason = State.UNKNOWN, Light.UNKNOWN, Reason.NOT_CHECKED
        own_facts = facts if facts and layer is Layer.BOOTSTRAP else {}
        return Finding(layer, light, state, Confidence.RUNTIME, at(minute), reason, own_facts)

    return Diagnosis(tuple(map(finding, Layer)), Depth.RUNTIME, at(minute), **fields)
