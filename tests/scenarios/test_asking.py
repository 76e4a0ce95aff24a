"""When Memlight may ask OpenClaw by itself."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.api.auto_check import AllowAutoCheck, RunAutoCheck, ShowAutoCheckTerms
from memlight.api.checks import Check
from memlight.api.next_steps import UiCommand
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.watch import auto_check
from memlight.model.vocabulary import Layer
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.client import LocalClient
from tests.support.diagnoses import at, diagnosis
from tests.support.openclaw import on_disk

DAY = 24 * 60


def times_asked(minutes, seen_at):
    asked, times = auto_check.AutoCheckLog(), []
    for minute in minutes:
        seen = seen_at(minute)
        if auto_check.due_at(seen, asked) <= at(minute):
            asked = auto_check.AutoCheckLog(asked.once_more(at(minute)).times, seen.snapshot)
            times.append(minute)
    return times


@given(st.integers(1, 90))
def test_an_agent_that_never_rests_is_asked_a_few_times_a_day(step):
    def ever_new(minute):
        return diagnosis(minute=minute, unchecked=[Layer.SEARCH], snapshot=b"%d" % minute)

    times = times_asked(range(0, 3 * DAY, step), ever_new)
    assert all(sum(start <= time < start + DAY for time in times) <= 14 for start in times)
    assert times[0] == 0 and times[-1] > 2 * DAY


def test_where_asking_does_not_help_and_nothing_changes_it_is_daily():
    def the_same(minute):
        seen = diagnosis(unchecked=[Layer.SEARCH], snapshot=b"same")
        return type(seen)(seen.findings, seen.depth, at(minute), snapshot=seen.snapshot)

    assert times_asked(range(0, 3 * DAY, 10), the_same) == [0, DAY, 2 * DAY]


def test_a_change_that_leaves_every_proof_standing_is_no_reason_to_ask():
    assert auto_check.due_at(diagnosis(snapshot=b"new"), auto_check.AutoCheckLog((), b"old")) == at(DAY)


def test_a_clock_that_was_ahead_does_not_put_it_off():
    ahead = auto_check.AutoCheckLog((at(0) + timedelta(days=900),))
    assert auto_check.due_at(diagnosis(), ahead) == at(DAY)


@pytest.fixture
def client(offline):
    on_disk.index(offline)
    return LocalClient(offline.services)


@pytest.fixture
def gateway(monkeypatch):
    """It only seems to run. What is asked of a real one has its own tests."""
    monkeypatch.setattr(auto_check, "has_gateway", lambda snapshot: True)


def was_asked(agent):
    return auto_check.ledger(AgentSnapshot(agent.services, agent.target)).load().times != ()


def test_with_no_gateway_nothing_is_offered_or_asked(offline, client):
    assert client.ask(Check(offline.target)).next_step is UiCommand.ASK
    client.ask(AllowAutoCheck(offline.target, True))
    client.ask(RunAutoCheck(offline.target))
    assert client.ask(ShowAutoCheckTerms(offline.target)).is_on and not was_asked(offline)


@pytest.mark.parametrize("sources", [["memory"], ["memory", "sessions"]])
def test_the_terms_say_when_past_chats_are_sent_too(offline, client, sources):
    offline.configure(memory={"search": {"sources": sources, "rememberAcrossConversations": False}})
    terms = " ".join(client.ask(ShowAutoCheckTerms(offline.target)).sentences)
    assert ("past chats" in terms) is offline.services.agent(offline.target).indexes_chats
    assert "test note" in terms and "chat model" in terms


def test_it_is_offered_once_and_nothing_is_asked_without_a_yes(offline, client, gateway):
    check_result = client.ask(Check(offline.target))
    assert (check_result.next_step, check_result.ask_in) == (UiCommand.KEEP_CHECKED, None)
    client.ask(RunAutoCheck(offline.target))
    client.ask(AllowAutoCheck(offline.target, False))
    client.ask(RunAutoCheck(offline.target))
    check_result = client.ask(Check(offline.target))
    assert (check_result.next_step, check_result.ask_in, was_asked(offline)) == (UiCommand.ASK, None, False)


@pytest.mark.parametrize("fault", [recipes.wrong_workspace, recipes.utf16])
def test_no_test_note_goes_to_an_agent_whose_folder_or_file_is_at_fault(offline, client, gateway, fault):
    client.ask(AllowAutoCheck(offline.target, True))
    assert client.ask(Check(offline.target)).ask_in
    fault(offline)
    client.ask(RunAutoCheck(offline.target))
    assert client.ask(Check(offline.target)).ask_in is None and not was_asked(offline)


def test_nothing_is_asked_where_the_limit_cannot_be_kept(offline, client, gateway):
    client.ask(AllowAutoCheck(offline.target, True))
    (offline.services.store.agent(offline.target).folder / "asked.json").write_text('{"format": 99}')
    with pytest.raises(Refused):
        client.ask(RunAutoCheck(offline.target))


@pytest.mark.parametrize(
    "change",
    [
        lambda agent: (agent.workspace / "memory/harbour.md").unlink(),
        lambda agent: agent.write("memory/harbour.md", ""),
        lambda agent: agent.configure(memory={"search": {"provider": "gemini"}}),
    ],
)
def test_an_index_that_would_lose_text_or_be_rebuilt_is_left_for_a_preview(offline, client, change):
    steps = []
    offline.write("memory/garden.md", "The roses need pruning.\n")
    change(offline)
    auto_check.catch_up(AgentSnapshot(offline.services, offline.target), Job(steps.append))
    assert steps == []
