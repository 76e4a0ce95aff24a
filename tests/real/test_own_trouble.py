"""Real OpenClaw is asked although Memlight's own files are damaged, and receives converted text."""

import os

from memlight.model.vocabulary import Action, Layer, Outcome
from tests.support.homes import write


def test_converted_text_arrives_although_our_own_files_were_damaged(agent):
    line = "- Faturalar cuma günü gönderiliyor, ödeme ay başında."
    agent.write("MEMORY.md", f"# Memory\n\n{line}\n".encode("cp1254"))
    store = agent.services.store
    write(store.agent(agent.target).leftovers.path, "")
    for name in ("scratch", "asking.lock"):
        if not (path := store.profile_folder(agent.target) / name).exists():
            os.mkfifo(path)
    assert line not in agent.prompt()

    result = agent.repair(Action.CONVERT_TEXT)
    assert result.outcome is Outcome.REPAIRED
    assert result.after.diagnosis[Layer.BOOTSTRAP].confidence == "runtime"
    assert line in agent.prompt()
    assert "leftovers.json was damaged" in agent.take_notices()[0]
