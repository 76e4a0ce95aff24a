"""A proof goes when something that it depends on changes, and only then."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from memlight.engine.check import observations, proofs
from memlight.engine.check.runner import check
from memlight.engine.openclaw.memory.index import read_index
from memlight.engine.repair import procedure
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, State
from memlight.model.work import Job
from tests.support import recipes
from tests.support.inside import plan_of
from tests.support.live import eventually, settle
from tests.support.openclaw import on_disk


def after_a_relaunch(agent):
    return check(agent.home.services(), agent.target, Depth.FILES, Job(), lasting=True).diagnosis


def is_indexed(agent, name):
    return name in read_index(agent.services.agent(agent.target)).hashes


def proved(agent):
    findings = after_a_relaunch(agent).findings
    return {each.layer for each in findings if (each.light, each.confidence) == ("pass", "runtime")}


def test_what_a_proof_outlasts_and_what_ends_it(agent, no_shared_session, monkeypatch):
    first = recipes.track(agent, path="memory/decisions.md").index().check(Depth.SESSION).diagnosis
    assert first.verdict is after_a_relaunch(agent).verdict is State.VERIFIED
    assert agent.check(Depth.FILES).diagnosis[Layer.SEARCH].reason is Reason.NOT_CHECKED
    stored = (agent.services.store.agent(agent.target).folder / "proofs.json").read_text()
    assert "studio" not in stored.lower()
    assert "catalogue" not in stored

    agent.write("memory/garden.md", "The roses need pruning.\n", age=0)
    agent.home.configure({"agents": {"entries": {"bystander": {"bootstrapMaxChars": 30_000}}}})
    settle(agent.home)
    eventually(lambda: after_a_relaunch(agent).verdict is State.VERIFIED)
    assert after_a_relaunch(agent)[Layer.DECISION].checked_at == first[Layer.DECISION].checked_at
    assert (
        check(agent.services, agent.target, Depth.RUNTIME, Job(), lasting=True).diagnosis.verdict
        is State.VERIFIED
    )

    with monkeypatch.context() as patch:
        for module in (observations, proofs):
            patch.setattr(module, "LASTS", timedelta(0))
        assert proved(agent) == set()

    soul = (agent.workspace / "SOUL.md").read_text()
    agent.write("SOUL.md", "Be brief.\n")
    assert proved(agent) == {Layer.INDEX, Layer.SEARCH}
    agent.write("SOUL.md", soul)

    agent.write("memory/gossip.md", f"{recipes.DECISION.id} was called off.\n")
    eventually(lambda: is_indexed(agent, "memory/gossip.md"))
    assert proved(agent) == {Layer.WORKSPACE, Layer.BOOTSTRAP}
    (agent.workspace / "memory/gossip.md").unlink()
    eventually(lambda: not is_indexed(agent, "memory/gossip.md"))

    with closing(sqlite3.connect(on_disk.index_path(agent.home, agent.name))) as database, database:
        database.execute("DELETE FROM memory_index_meta WHERE key = 'memory_index_meta_v1'")
    assert after_a_relaunch(agent).verdict is State.INDEX_INVALID


def test_an_outage_ends_the_proof_of_search(agent):
    agent.index().check()
    assert Layer.SEARCH in proved(agent)
    agent.provider.embeddings_status = 503
    agent.check()
    assert Layer.SEARCH not in proved(agent)


def test_raising_the_limit_tests_search_once(agent):
    recipes.truncated(agent)
    before, plan = plan_of(agent.index(), Action.RAISE_BUDGET)
    agent.provider.embedded.clear()
    result = procedure.carry_out(agent.services, before, plan, Job())
    assert result.outcome is Outcome.REPAIRED
    assert agent.provider.embedded == []
    was, now = before.diagnosis, result.after.diagnosis
    assert [each.light for each in now.covered] == ["pass"] * 7
    assert now[Layer.SEARCH].checked_at == was[Layer.SEARCH].checked_at < now[Layer.BOOTSTRAP].checked_at
