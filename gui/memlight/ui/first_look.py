"""The first agent's check, made before the window has its parts. No Qt."""

from contextlib import suppress

from msgspec import Struct

from memlight.engine.check import runner
from memlight.engine.check.overview import AgentEntry, Overview, overview
from memlight.engine.check.report import Report
from memlight.engine.services import Services
from memlight.model.vocabulary import Depth
from memlight.model.work import Job
from memlight.ui.looks import Glance
from memlight.ui.wording import COLUMN_TEXTS, look_of, verdict_of


class FirstLook(Struct, frozen=True):
    overview: Overview
    report: Report


def _first_agent(found: Overview) -> AgentEntry | None:
    return next((entry for profile in found.profiles for entry in profile.agents), None)


def glance(services: Services) -> Glance | None:
    if not (first := _first_agent(overview(services))):
        return None
    settings, diagnosis = services.store.settings.load(), runner.peek(services, first.target)
    lights = tuple(look_of(finding.layer, finding) for finding in diagnosis.findings)
    return Glance(settings.theme, settings.geometry, first.name, verdict_of(diagnosis), lights, COLUMN_TEXTS)


def first_look(services: Services) -> FirstLook | None:
    with suppress(Exception):  # the window's own check meets the same trouble, and reports it
        found = overview(services)
        if first := _first_agent(found):
            return FirstLook(found, runner.check(services, first.target, Depth.FILES, Job()))
    return None
