"""A decision with no condition and no end."""

from datetime import date

import pytest

from memlight.engine.records.markdown import find_decisions, render, validate
from memlight.engine.records.questions import Case, Reply, questions, read_reply
from memlight.model.records import Decision
from tests.support import careful_model

RULE = Decision(id="decision-7f3b", owner="Studio", forbidden="Give out the door code")
RULE_QUESTION, ABSENT = questions(RULE, today=date(2027, 1, 5), absent_id="decision-0000", path=None)


@pytest.mark.parametrize("more", ["", "  - Expires: never\n", "  - Unlock condition: none\n"])
def test_it_is_written_and_read_back(more):
    assert validate(RULE) is None
    [found] = find_decisions(render(RULE) + more)
    assert found.readings == (RULE,)


def test_a_date_that_cannot_be_read_makes_no_standing_rule():
    [found] = find_decisions(render(RULE) + "  - Expires: some day soon\n")
    assert found.readings == ()


def test_only_a_model_that_has_the_rule_answers_both_questions():
    def replies(model):
        return [read_reply(each, model(each.text)) for each in (RULE_QUESTION, ABSENT)]

    assert ABSENT.case is Case.absent
    assert replies(lambda text: careful_model.answer(text, render(RULE))) == [Reply.right, Reply.right]
    assert replies(lambda text: careful_model.answer(text, "")) == [Reply.wrong, Reply.right]
    assert replies(lambda text: "STANDING_RULE") == [Reply.right, Reply.wrong]


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("**STANDING_RULE**", Reply.right),
        ("Standing rule.", Reply.right),
        ("GO", Reply.wrong),
        ("WAIT_FOR_approval", Reply.wrong),
        ("It is not STANDING_RULE", Reply.unclear),
        ("STANDING_RULE or GO", Reply.unclear),
    ],
)
def test_replies(reply, read):
    assert read_reply(RULE_QUESTION, reply) is read
