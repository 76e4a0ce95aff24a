"""Puts the probe's questions, through real OpenClaw, to a real chat model that is served on this machine.

python -m tests.benchmark.real_model http://127.0.0.1:8080/v1
"""

import sys
from contextlib import closing

from msgspec import structs

from memlight.engine.agent.connection import runtime_for
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check import subjects
from memlight.engine.openclaw.errors import attempt
from memlight.engine.openclaw.runtime.answers import Answer
from memlight.engine.records.questions import read_reply
from memlight.model.vocabulary import Depth, Layer
from memlight.model.work import Job
from tests.support import recipes
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.openclaw.provider import Provider


def main(url):
    with durable_folder() as folder, closing(Provider()) as embeddings:
        home = Home(folder, embeddings).with_openclaw()
        model = {"id": "m", "name": "m", "contextWindow": 32_000, "maxTokens": 60}
        chat = {"baseUrl": url, "models": [model], "timeoutSeconds": 900}
        home.configure({"models": {"providers": {"standin": chat}}})
        home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}}).start_gateway()
        try:
            agent = recipes.track(LiveAgent(home)).index()
            agent.services = structs.replace(agent.services, patience=8)
            snapshot, job = AgentSnapshot(agent.services, agent.target), Job()
            with runtime_for(snapshot, job) as runtime:
                for question in subjects.questions_about(subjects.tracked_subjects(snapshot)[0]):
                    answer = attempt(runtime.ask, question.text, job)
                    reading = read_reply(question, answer.text) if isinstance(answer, Answer) else "no reply"
                    print(
                        f"{question.case}, expected {question.expected}: {reading}\n    {answer!r}",
                        flush=True,
                    )
            decision = agent.check(Depth.SESSION).diagnosis[Layer.DECISION]
            print(decision.state, decision.reason, dict(decision.facts))
        finally:
            home.stop_gateway()


if __name__ == "__main__":
    main(*sys.argv[1:])
