"""How each reach is drawn. The word always stands beside the colour."""

from memlight.api.memory import Reach
from memlight.ui.widgets.theme import colours

_COLOURS = {
    Reach.ALWAYS: "good",
    Reach.SEARCH: "link",
    Reach.CUT: "bad",
    Reach.NEVER: "bad",
    Reach.UNKNOWN: "faint",
}


def colour_of(reach: Reach) -> str:
    return str(getattr(colours(), _COLOURS[reach]))
