"""The owner's questions, put to a real gateway's search and to the model behind it."""

from datetime import date, timedelta

from memlight.api.auto_check import AllowAutoCheck, RunAutoCheck
from memlight.api.checks import AllowWeeklyQuestions, Check, EstimateCheck
from memlight.api.records import AddQuestion
from memlight.api.traces import FindPassages
from memlight.model.vocabulary import Depth, Layer, Light, State
from tests.support.openclaw.provider import careful

QUESTIONS = {
    "studio opens": "When does the studio open?",
    "ferry leaves": "The ferry leaves from which pier?",
    "kiln warranty ends": "When does the kiln warranty end?",
}


def model(chat):
    """Answers from what it was sent, and reads the note that it is told of."""
    if "Question:" not in chat.question:
        return careful(chat)
    if "memory/harbour.md" in chat.question and not chat.results:
        return chat.call("memory_get", path="memory/harbour.md")
    known = chat.prompt + "".join(chat.results)
    facts = {"studio": "opens at nine", "ferry": "pier seven", "kiln": "ends in June"}
    return next((fact for word, fact in facts.items() if word in chat.question and fact in known), "No idea.")


def test_each_check_counts_what_arrives_and_the_model_is_asked_on_request_and_weekly(agent):
    # The note is one chunk, of which a result shows only the start.
    opening = "".join(
        f"- Kiln warranty question {n}: when does the firing of batch {n} end?\n" for n in range(14)
    )
    agent.write(f"memory/{date.today() - timedelta(1)}.md", f"{opening}- The kiln warranty ends in June.\n")
    agent.index().provider.model = model
    for words, question in QUESTIONS.items():
        answer = agent.ask(FindPassages(agent.target, words)).best_first[0]
        agent.ask(AddQuestion(agent.target, answer, question))
    report = agent.check(Depth.RUNTIME)
    assert [row.arrival.light for row in report.records] == [Light.PASS, Light.PASS, Light.FAIL]
    assert report.diagnosis[Layer.SEARCH].state is State.RETRIEVAL_MISS
    assert report.questions_summary == "Answers that reach the agent: 2 of 3." and not agent.provider.chats

    agent.ask(AllowAutoCheck(agent.target, True))
    cost = agent.ask(EstimateCheck(agent.target, Depth.SESSION)).questions
    agent.ask(AllowWeeklyQuestions(agent.target, cost))
    agent.ask(RunAutoCheck(agent.target))
    said = [row.last_answer for row in agent.check(Depth.FILES).records]
    assert all(map(str.__contains__, said, ("opens at nine", "pier seven", "No idea"))), said

    agent.provider.model = lambda chat: "Ask me later." if "Question:" in chat.question else careful(chat)
    report = agent.ask(Check(agent.target, Depth.SESSION, asks_questions=True))
    assert all("Ask me later." in row.last_answer for row in report.records)
