"""The owner's questions, as far as files can show."""

from datetime import UTC, datetime, timedelta

import pytest

from memlight.api.checks import AllowWeeklyQuestions, EstimateCheck
from memlight.api.records import AddQuestion, Untrack
from memlight.api.traces import FindPassages
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.chats import owner_questions
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from memlight.engine.recall.measurement import as_answered
from memlight.model.plan import Place
from memlight.model.vocabulary import Action, Depth, Light
from memlight.model.work import Job, Refused
from tests.support.inside import snapshot_of
from tests.support.memories import is_kept
from tests.support.openclaw import on_disk

FILES = Depth.FILES


def add(agent, words, question):
    agent.ask(AddQuestion(agent.target, agent.ask(FindPassages(agent.target, words)).best_first[0], question))
    return agent.check(FILES).records[-1]


def answered(agent, record, text, days_ago=0):
    at = datetime.now(UTC) - timedelta(days_ago)
    snapshot_of(agent).kept.answers.set(tried_at=at, by_record={record.tracked.id: (at, text)})


def test_an_answer_in_a_note_is_not_counted_until_its_search_is_tested(offline):
    on_disk.index(offline)
    assert add(offline, "studio opens", "When do we open?").arrival.light is Light.PASS
    assert add(offline, "ferry", "Where do I catch the boat?").arrival.light is Light.UNKNOWN
    assert offline.check(FILES).questions_summary == "Answers that reach the agent: 1 of 2. 1 is not tested."
    offline.write("MEMORY.md", "# Memory\n")
    assert offline.check(FILES).records[0].sentence == "The answer is no longer in the agent’s files."


def test_a_question_follows_the_owners_correction_of_its_answer(offline):
    add(offline, "studio opens", "When do we open?")
    offline.repair(Action.CORRECT_PASSAGE, FILES, at=Place("MEMORY.md", 3), text="The studio opens at ten.")
    (row,) = offline.check(FILES).records
    assert (row.tracked.text.strip(), row.arrival.light) == ("- The studio opens at ten.", Light.PASS)
    offline.undo()
    assert offline.check(FILES).records[0].arrival.light is Light.PASS


@pytest.mark.parametrize("question", ["", "?!", "x" * 501, "Is the wifi password: sunflower-4471 right?"])
def test_a_question_with_no_words_or_with_a_secret_is_refused(offline, question):
    with pytest.raises(Refused):
        add(offline, "ferry", question)


def test_a_hit_counts_only_if_it_shows_the_answer():
    subject = SearchSubject(
        id="a", query="?", path="a.md", first_line=30, last_line=30, answer="- Pier seven."
    )

    def arrives(path, snippet):
        hit = Hit(path=path, start_line=1, end_line=40, snippet=snippet, source="memory", score=1)
        return any(map(subject.is_at, as_answered(subject, SearchResults((hit,), False)).hits))

    assert not arrives("a.md", "The first 700 characters") and arrives("b.md", "Ferry: pier seven")


def test_a_stored_answer_goes_with_its_question_and_with_any_forgetting(offline):
    answered(offline, row := add(offline, "ferry", "Where do I catch the boat?"), "At the seventh jetty.")
    assert "seventh jetty" in offline.check(FILES).records[0].last_answer
    offline.repair(Action.FORGET_WORDS, FILES, text="Invoices")
    assert not is_kept(offline, "jetty")
    answered(offline, row, "At the seventh jetty.")
    offline.ask(Untrack(offline.target, row.tracked.id))
    assert not is_kept(offline, "jetty")


def test_weekly_questions_wait_once_they_cost_more_than_was_agreed(offline):
    row = add(offline, "ferry", "Where do I catch the boat?")
    cost = offline.ask(EstimateCheck(offline.target, Depth.SESSION)).questions
    offline.ask(AllowWeeklyQuestions(offline.target, cost))
    add(offline, "studio opens", "When do we open?")
    for days_ago, waits in ((6, False), (8, True)):
        answered(offline, row, "Pier seven.", days_ago)
        owner_questions.ask_if_due(snapshot_of(offline), (), Job())
        assert ("no longer what you agreed to" in offline.check(FILES).questions_summary) is waits
