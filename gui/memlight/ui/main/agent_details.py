"""What only the agent in view needs: its untracked records, and since when a light has failed."""

from memlight.api.checks import AgentDetails, GetAgentDetails
from memlight.api.report import CheckResult
from memlight.model.vocabulary import Light
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.state.agent import AgentState
from memlight.ui.state.worker import NO_TASK


class DetailsLoader:
    def __init__(self, agent_lists: AgentLists, page: AgentPage) -> None:
        self._agent_lists, self._page = agent_lists, page
        self._report: CheckResult | None = None
        self._task = NO_TASK

    def follow(self, agent: AgentState | None) -> None:
        report = agent.report if agent else None
        if report is self._report:
            return
        self._report = report
        self._task.abandon()
        if report:
            failing = tuple(each.layer for each in report.diagnosis.findings if each.light is Light.FAIL)
            request = GetAgentDetails(report.target, failing)
            # Whatever keeps this from being answered is on the lights too.
            self._task = self._agent_lists.of(agent).worker.start(
                request, self._show, lambda cause: None, queued=True
            )

    def _show(self, found: AgentDetails) -> None:
        self._page.records.show_found(found.untracked)
        for layer, light in self._page.lights.rows.items():
            light.show_since(found.since.get(layer))
