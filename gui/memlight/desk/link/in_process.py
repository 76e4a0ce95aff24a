"""An engine in this very process. No other module outside the engine names it."""

from collections.abc import Callable
from typing import NoReturn

from memlight.api.events import Event
from memlight.api.request import EngineClient, SecretStore


def open_client(vault: "SecretStore", on_event: Callable[["Event"], object]) -> "EngineClient":
    from memlight.engine.dispatch import Engine
    from memlight.engine.services import Services

    return Engine(Services.for_this_user(vault), on_event)


def serve(*, practice: bool) -> NoReturn:
    """Makes this process another one's engine."""
    from memlight.engine.server import main

    main(practice=practice)


def serve_from_afar(mark: str, place: str) -> NoReturn:
    """Makes this process the engine of a Memlight on another computer."""
    from memlight.engine.remote_server import main

    main(mark, place)
