"""Checking an agent, and what a check will cost."""

from datetime import datetime

from msgspec import Struct

from memlight.api.report import CheckResult, Forecast, FoundRecord
from memlight.api.request import Request
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer


class Check(Request[CheckResult], frozen=True):
    """Checks an agent. Deeper evidence is kept while nothing that it depends on has changed."""

    target: Target
    depth: Depth = Depth.FILES
    attended: bool = False  # the owner waits for it, so what it finds is no alarm
    lasting: bool = False  # what OpenClaw confirmed in an earlier run counts too, while it holds
    asks_questions: bool = False  # the owner's questions are put to the agent's model too

    @property
    def takes_long(self) -> bool:
        return self.depth is not Depth.FILES


class QuestionsCost(Struct, frozen=True):
    """What it costs to put the owner's questions to the agent's model."""

    sentence: str
    model: str
    tokens: int
    is_weekly: bool | None  # None where no automatic check could ask them


class CheckEstimate(Struct, frozen=True):
    depth: Depth
    forecast: Forecast
    needs_yes: bool
    keep_canary: bool
    starts_from: tuple[str, ...] = ()  # the choices that say what the repair is about, before its forms
    questions: QuestionsCost | None = None  # at depth `session`, for `Check.asks_questions`


class EstimateCheck(Request[CheckEstimate], frozen=True):
    """Estimates what a check will write, send and cost. With no `depth`, for what `action` needs."""

    target: Target
    depth: Depth | None = None
    action: Action | None = None


class AllowCanary(Request[None], frozen=True):
    target: Target
    keep: bool


class AllowWeeklyQuestions(Request[None], frozen=True):
    """Agrees to that cost each week, or with None withdraws the consent."""

    target: Target
    cost: QuestionsCost | None


class AgentDetails(Struct, frozen=True):
    untracked: tuple[FoundRecord, ...]
    since: dict[Layer, datetime]


class GetAgentDetails(Request[AgentDetails], frozen=True):
    """Gets the agent's untracked records, and since when a light has failed."""

    target: Target
    failing: tuple[Layer, ...]


class MeasureRecall(Request[CheckResult], frozen=True):
    """Checks at depth `runtime` with a new recall test, whose result is in the Search light's detail."""

    target: Target

    takes_long = True
