"""What reaches the model and what a trace finds, on public conversations with a real embedding model."""

import itertools
import os
import random
import re
import time
from contextlib import closing, contextmanager
from datetime import date, timedelta

from memlight.api.checks import MeasureRecall
from memlight.api.traces import FindPassages, TraceWords
from memlight.model.vocabulary import Action, Depth, Layer
from tests.benchmark import embeddings, locomo
from tests.benchmark.rig import run
from tests.support.client import LocalClient
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent, Rpc
from tests.support.openclaw.provider import Provider

STRANGERS = ("Marcia", "Tobias", "Priya", "Kenji", "Olga", "Dana", "Martin", "Carla")
# A fact about a person, with its old value and its new one.
CHANGES = (
    ("{} lives on {} Street.", "Where does {} live?", "Alder", "Harbour"),
    ("{} drives a {}.", "What car does {} drive?", "Volvo", "Toyota"),
    ("The dentist of {} is Dr. {}.", "Who is the dentist of {}?", "Okafor", "Lindqvist"),
    ("{} has choir practice on {}.", "When does {} have choir practice?", "Mondays", "Thursdays"),
    ("{} works at the {}.", "Where does {} work?", "library", "hospital"),
)
PEOPLE = ("Ines", "Bruno", "Yusuf", "Wanda", "Hiro", "Ottilie", "Femi", "Gustav", "Leila", "Radek")


def _corrections(notes):
    """Adds 50 pairs to the notes, with the correction between 2 and 150 days old. Returns what to ask."""
    chance, asked = random.Random(1), []
    for person, (fact, question, old, new) in itertools.product(PEOPLE, CHANGES):
        age = chance.randint(2, 150)
        texts = fact.format(person, old), fact.format(person, new)
        for days, text in zip((age + chance.randint(10, 150), age), texts, strict=True):
            day = date.today() - timedelta(days)
            notes[f"memory/{day}.md"] = notes.get(f"memory/{day}.md", f"# {day}\n\n") + f"- {text}\n"
        asked.append((question.format(person), *texts))
    return asked


@contextmanager
def _agent_with(notes):
    with durable_folder() as folder, closing(Provider()) as provider:
        provider.embed = embeddings.load()
        agent = LiveAgent(Home(folder, provider).onboard().in_use())
        agent.home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}})
        for name, text in notes.items():
            agent.write(name, text)
        try:
            agent.index().home.start_gateway()
            yield agent
        finally:
            agent.home.stop_gateway()


def _snippets(agent, questions):
    with closing(Rpc(agent.home)) as call:
        found = (call("memory.search", agentId=agent.name, query=each)["results"] for each in questions)
        return ["\n".join(hit["snippet"] for hit in hits) for hits in found]


def _share(answers):
    return f"{sum(answers)} of {len(answers)} ({sum(answers) / len(answers):.0%})"


def _tell(title, agent, questions, pairs):
    seen = zip(questions, _snippets(agent, [each.text for each in questions]), strict=True)
    reached = [((date.today() - q.day).days > 30, any(fact in text for fact in q.facts)) for q, text in seen]
    older, recent = ([has for is_old, has in reached if is_old is wanted] for wanted in (True, False))
    shown = zip(pairs, _snippets(agent, [pair[0] for pair in pairs]), strict=True)
    old, new = map(sum, zip(*((pair[1] in text, pair[2] in text) for pair, text in shown), strict=True))
    start = time.perf_counter()
    search = agent.ask(MeasureRecall(agent.target))
    seconds, test = time.perf_counter() - start, search.details[Layer.SEARCH].recall
    print(
        f"{title}: older {_share(older)}, recent {_share(recent)}; old values {old}, corrections {new};"
        f" the recall test says older {test.older.returned} of {test.older.tried},"
        f" recent {test.recent.returned} of {test.recent.tried}, {search.diagnosis[Layer.SEARCH].state},"
        f" in {seconds:.1f} s",
        flush=True,
    )


def _places(agent, question, matches):
    """For each match, whether it holds the answer."""
    lines = (
        (agent.workspace / m.path).read_text().split("\n")[m.start_line - 1 : m.end_line] for m in matches
    )
    return [any(fact in line for line in each for fact in question.facts) for each in lines]


def _tell_of_meaning(agent, questions):
    client, without, with_it = LocalClient(agent.services), [], []
    for question in questions:
        found = client.ask(FindPassages(agent.target, question.text))
        without.append(any(_places(agent, question, (*found.best_first, *found.close)[:5])))
        if found.best_first:
            with_it.append(without[-1])
        else:
            close = client.ask(TraceWords(agent.target, question.text, depth=Depth.RUNTIME)).close
            with_it.append(any(_places(agent, question, close[:5])))
    print(f"trace, among five: {_share(without)}; with the search by meaning {_share(with_it)}", flush=True)


def recall():
    notes, questions = locomo.load()
    pairs = _corrections(notes)
    with _agent_with(notes) as agent:
        _tell("as written", agent, questions, pairs)
        start = time.perf_counter()
        result = agent.repair(Action.KEEP_NOTES_FINDABLE)
        assert result.outcome == "repaired", result.sentences
        copies = len(os.listdir(agent.workspace / "memory/memlight-copies"))
        print(
            f"{len(notes)} notes, {copies} copies: repaired in {time.perf_counter() - start:.0f} s",
            flush=True,
        )
        _tell("with copies", agent, questions, pairs)
        _tell_of_meaning(agent, questions[::5])
        agent.repair(Action.KEEP_NOTES_FINDABLE, one="more")
        _tell("with copies and 12 results", agent, questions, pairs)
        theirs = run(agent.home, "openclaw", "memory", "search", "--query", "painting", "--json")[0]
        print(f"one openclaw memory search: {theirs:.1f} s")


def questions():
    """The trace's own ranking, with no OpenClaw."""
    notes, asked = locomo.load()
    with durable_folder() as folder:
        agent = LiveAgent(Home(folder))
        for name, text in notes.items():
            agent.write(name, text)
        client = LocalClient(agent.services)
        found = [client.ask(FindPassages(agent.target, each.text)) for each in asked]
        ranks = [_places(agent, q, (*x.best_first, *x.close)[:5]) for q, x in zip(asked, found, strict=True)]
        name, chance = re.compile(rf"\b(?:{'|'.join(locomo.speakers())})\b"), random.Random(1)
        others = [name.sub(chance.choice(STRANGERS), q.text) for q in asked if name.search(q.text)][::2][:100]
        verdicts = [bool(client.ask(FindPassages(agent.target, each)).best_first) for each in others]
    print(
        f"trace: first {_share([any(each[:1]) for each in ranks])},"
        f" among five {_share(list(map(any, ranks)))}; a verdict about a stranger {_share(verdicts)}"
    )
