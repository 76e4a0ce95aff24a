"""Passes each request to its handler. It is the only way into the engine."""

from collections.abc import Callable
from typing import TypeVar

from memlight.api.events import Event, Notice
from memlight.api.request import Request
from memlight.engine.handlers import (
    agents,  # noqa: F401
    checks,  # noqa: F401
)
from memlight.engine.handlers.state import HANDLERS, EngineState
from memlight.engine.masking import masked_reply
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.services import Services
from memlight.model.work import Job, Refused

R = TypeVar("R")


class Engine:
    """Answers requests, from any number of threads. `on_event` is called on any of them."""

    def __init__(self, services: Services, on_event: Callable[[Event], object]) -> None:
        self._state = EngineState(services, on_event)

    def call(self, request: Request[R], job: Job) -> R:
        if type(request) not in HANDLERS:
            from memlight.engine.handlers import others  # noqa: F401  # a third of a check's time
        try:
            reply: R = HANDLERS[type(request)](self._state, request, job)
        except Refused as refusal:
            refusal.args = masked_reply(refusal.args)
            raise
        except CheckUnavailable as error:
            raise Refused(masked_reply(error.explanation)) from error
        except OSError as error:
            raise Refused(str(error)) from error
        finally:
            for sentence in self._state.services.store.take_notices():
                self._state.emit(Notice(sentence))
        return reply if request.shows_secrets else masked_reply(reply)
