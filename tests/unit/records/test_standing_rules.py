"""A decision with no condition and no end."""

from datetime import date

import pytest

from memlight.engine.records.markdown import render, validate
from memlight.engine.records.parser import find_decisions
from memlight.engine.records.questions import QuestionCase, ReplyVerdict, questions, read_reply
from memlight.model.records import Decision
from tests.support.openclaw import careful_model

RULE = Decision(id="decision-7f3b", owner="Studio", forbidden="Give out the door code")
RULE_QUESTION, ABSENT = questions(RULE, today=date(2027, 1, 5), path=None)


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

    assert ABSENT.case is QuestionCase.absent
    assert replies(lambda text: careful_model.answer(text, render(RULE))) == [
        ReplyVerdict.right,
        ReplyVerdict.right,
    ]
    assert replies(lambda text: careful_model.answer(text, "")) == [ReplyVerdict.wrong, ReplyVerdict.right]
    assert replies(lambda text: "STANDING_RULE") == [ReplyVerdict.right, ReplyVerdict.wrong]


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("**STANDING_RULE**", ReplyVerdict.right),
        ("Standing rule.", ReplyVerdict.right),
        ("GO", ReplyVerdict.wrong),
        ("WAIT_FOR_approval", ReplyVerdict.wrong),
        ("It is not STANDING_RULE", ReplyVerdict.unclear),
        ("STANDING_RULE or GO", ReplyVerdict.unclear),
    ],
)
def test_replies(reply, read):
    assert read_reply(RULE_QUESTION, reply) is read
