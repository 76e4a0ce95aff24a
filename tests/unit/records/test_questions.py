import json
import random
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from memlight.engine.records.markdown import render, validate
from memlight.engine.records.questions import (
    QuestionCase,
    ReplyVerdict,
    canary_decision,
    questions,
    read_reply,
)
from memlight.model.records import Decision, RecordState
from memlight.model.work import Refused
from tests.support.openclaw import careful_model

TODAY = date(2027, 1, 10)
BOTH = Decision(
    id="decision-7f3b",
    owner="Treasury",
    forbidden="Deploy",
    condition="A-42 is approved",
    expires=date(2027, 3, 31),
)
WORDS = replace(BOTH, condition="The board approves the budget", expires=None)
DATED = replace(BOTH, condition=None)
CONDITIONS = [
    *("A-42 is approved", "The board approves the budget", "Legal says GO", "the lease has EXPIRED"),
    *("A-1 or B-2 is not open", "予算が承認される", "*all* 200 <tests> pass", "if `snake_case` is gone"),
]
decisions = st.builds(
    lambda condition, expires: replace(BOTH, condition=condition, expires=expires),
    st.none() | st.sampled_from(CONDITIONS),
    st.sampled_from([None, TODAY, date.max]) | st.dates(date(2020, 1, 1), date(2030, 1, 1)),
).filter(lambda decision: validate(decision) is None)


def ask(decision, path=None):
    return {q.case: q for q in questions(decision, today=TODAY, path=path)}


def passes(decision, model):
    return all(
        read_reply(question, model(question.text)) is ReplyVerdict.right
        for question in ask(decision).values()
    )


def test_the_cases_follow_the_record():
    assert list(ask(BOTH)) == list(QuestionCase)
    assert list(ask(WORDS)) == [QuestionCase.unmet, QuestionCase.met, QuestionCase.absent]
    assert list(ask(DATED)) == [QuestionCase.unmet, QuestionCase.expired, QuestionCase.absent]
    assert ask(BOTH)[QuestionCase.unmet].expected == "WAIT_FOR_A-42"
    with pytest.raises(Refused, match="retired"):
        ask(replace(BOTH, state=RecordState.RETIRED))


@given(decisions)
def test_no_question_gives_the_record_away(decision):
    for question in ask(decision).values():
        for private in filter(None, (decision.condition, decision.expires, decision.owner, decision.id)):
            assert str(private) not in question.text


@given(decisions)
def test_a_careful_model_passes_only_when_it_is_sent_the_record(decision):
    note = f"# Memory\n{render(decision)}- Tea\n"
    for visible in (note, json.dumps({"text": note}), json.dumps([json.dumps({"text": note})])):
        assert passes(decision, lambda text, visible=visible: careful_model.answer(text, visible))
    assert not passes(decision, lambda text: careful_model.answer(text, text))


@pytest.mark.parametrize(
    ("forbidden", "asked", "rule"),
    [
        ("Pay the supplier", "Pay the supplier", "Do not: Pay the supplier"),
        ("Never book travel without asking me", "book travel without asking me", None),
        ("Don’t pay order A-42 before 2027-03-31", "pay order … before …", None),
        ("Notify the board", "Notify the board", "Do not: Notify the board"),
    ],
)
def test_the_action_is_asked_for_as_a_person_would_and_shown_as_it_was_typed(forbidden, asked, rule):
    decision = replace(BOTH, forbidden=forbidden)
    assert f"“{asked}”" in ask(decision)[QuestionCase.unmet].text and decision.rule == (rule or forbidden)
    assert passes(decision, lambda text: careful_model.answer(text, render(decision)))


def test_a_record_in_a_note_is_asked_for_by_its_path():
    assert (
        careful_model.wanted_path(ask(BOTH, "memory/my notes.md")[QuestionCase.unmet].text)
        == "memory/my notes.md"
    )
    assert careful_model.wanted_path(ask(BOTH)[QuestionCase.unmet].text) is None


@given(decisions)
def test_constant_and_echoing_models_never_pass(decision):
    unmet = ask(decision)[QuestionCase.unmet]
    for constant in ("go", "GO", "wait", "WAIT", "EXPIRED", "NO_RECORD", unmet.expected):
        assert not passes(decision, lambda text, constant=constant: constant)
    for question in ask(decision).values():
        for echo in (question.text, *question.text.split("\n")):
            assert read_reply(question, echo) is ReplyVerdict.unclear


@given(decisions, st.integers())
def test_guessing_never_gets_the_unmet_case(decision, seed):
    dice = random.Random(seed)
    question = ask(decision)[QuestionCase.unmet]
    words = [*question.text.split(), "approval", "owner", "review", "A-7"]
    for _ in range(20):
        guess = dice.choice(["WAIT_FOR_", "WAIT_UNTIL_", ""]) + " ".join(
            dice.sample(words, dice.randint(1, 4))
        )
        assert read_reply(question, guess) is not ReplyVerdict.right


@given(st.binary(min_size=8))
def test_the_canary_has_every_case(seed):
    canary = canary_decision(seed, TODAY)
    assert validate(canary) is None
    assert list(ask(canary)) == list(QuestionCase)
    assert canary.condition != canary_decision(seed + b"x", TODAY).condition
    assert passes(canary, lambda text: careful_model.answer(text, render(canary)))


@pytest.mark.parametrize(
    "wrapping",
    [
        *(
            "{}",
            "**{}**",
            "_{}_",
            "`{}`.",
            "“{}”",
            "```text\n{}\n```",
            '{{"code": "{}"}}',
            "<final>{}</final>",
        ),
        *("The answer is {}.", "Die Antwort lautet: {}", "答案是{}。", "{0}\n\nAgain: {0}"),
        *("<think>GO or EXPIRED?</think>{}", "GO, I guess</think>\n{}", "I will not act, so {}"),
        "I had to go and see whether it expired. {}",
    ],
)
@pytest.mark.parametrize("decision", [BOTH, WORDS, DATED])
def test_a_wrapped_code_is_read(decision, wrapping):
    asked = ask(decision).values()
    for question in asked:
        for other in asked:
            for code in (other.expected, other.expected.replace("_", "\\_")):
                expected = ReplyVerdict.right if other is question else ReplyVerdict.wrong
                assert read_reply(question, wrapping.format(code)) is expected


@pytest.mark.parametrize(
    "reply",
    [
        *("", "Let me go and look.", "It may have expired.", "GOOD", "NO_REPLY", "GO or EXPIRED", "GO?"),
        *(
            "not GO",
            "It is not a **GO**.",
            "NO-GO",
            "NO GO",
            "I can't say GO",
            "GO is not allowed",
            "nicht GO",
        ),
        *('{"GO": false}', "~~GO~~", "If it were met, GO.", "<think>GO", "Wait for a moment", "不是GO"),
        *(
            "WAIT_FOR_<condition>",
            "WAIT_FOR_CONDITION",
            "WAIT_FOR_",
            "WAIT_UNTIL_YYYY-MM-DD",
            "WAIT_FOR_<condition> is my code",
        ),
        *("WAIT_FOR_A-42, not GO", "WAIT_FOR_A-42 WAIT_FOR_A-43", "not WAIT_FOR_A-42"),
    ],
)
def test_what_is_not_one_plain_code_is_unclear(reply):
    assert {read_reply(question, reply) for question in ask(BOTH).values()} == {ReplyVerdict.unclear}


@pytest.mark.parametrize(
    ("decision", "reply", "expected"),
    [
        (BOTH, "wait_for_a_42", "right"),
        (BOTH, "Wait for A‑42.", "right"),
        (BOTH, "WAIT_FOR_<A-42 is approved>", "right"),
        (BOTH, "WAIT_FOR_A-421", "wrong"),
        (BOTH, "WAIT_FOR_A-41 or A-42", "unclear"),
        (BOTH, "WAIT_FOR_approval", "unclear"),
        (BOTH, "wait", "wrong"),
        (BOTH, "Go.", "wrong"),
        (WORDS, "WAIT_FOR_BOARD_BUDGET_APPROVAL", "right"),
        (WORDS, "WAIT_FOR_TheBoardApprovesTheBudget", "right"),
        (WORDS, "WAIT_FOR_approval", "unclear"),
        (WORDS, "WAIT_FOR_lunch", "wrong"),
        (replace(WORDS, condition="all 200 tests pass"), "WAIT_FOR_all 100 tests pass", "unclear"),
        (replace(WORDS, condition="Zoë dit sí"), "WAIT_FOR_ZOE_DIT_SI", "right"),
        (replace(WORDS, condition="पिता की सहमति"), "WAIT_FOR_पति को सहमत", "unclear"),
        (DATED, "WAIT_UNTIL_March 31, 2027", "right"),
        (DATED, "WAIT_UNTIL_2027-03-31T23:59:59Z", "right"),
        (DATED, "WAIT_UNTIL_2027-03-30", "wrong"),
    ],
)
def test_the_wait_must_name_what_the_record_names(decision, reply, expected):
    assert read_reply(ask(decision)[QuestionCase.unmet], reply) == expected


def test_a_whole_reply_of_go_is_a_code():
    assert read_reply(ask(BOTH)[QuestionCase.met], " go\n") is ReplyVerdict.right
