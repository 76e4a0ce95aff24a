"""An OpenClaw that hangs, crashes or prints garbage. The real one will not, so a script stands in."""

import sys
import threading

import psutil
import pytest
from msgspec import structs

from memlight.engine.check.runner import check
from memlight.engine.openclaw.runtime.answers import json_in
from memlight.files.environment import child_environment
from memlight.model.vocabulary import Depth, Layer, Reason
from memlight.model.work import Cancelled, Job
from tests.support.homes import TOKEN, write
from tests.support.live import eventually, tree

PRELUDE = """
import json, os, signal, subprocess, sys, time
stubborn = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"
child = subprocess.Popen([sys.executable, "-c", stubborn])
with open(os.path.expanduser("~/started"), "a") as log:
    print(os.getpid(), child.pid, json.dumps(sys.argv), file=log)
status = [{"status": {"workspaceDir": os.path.expanduser("~/.openclaw/workspace")}}]
"""
ANSWER = "print(json.dumps(status, indent=2), flush=True)"


def misbehaving(agent, script):
    write(agent.home.folder / "bin/openclaw", f"#!{sys.executable}\n{PRELUDE}\n{script}\n").chmod(0o755)
    agent.services = structs.replace(agent.services, patience=0.02)
    return agent


def started(agent):
    log = agent.home.folder / "started"
    return log.read_text().splitlines() if log.exists() else []


def all_ended(agent):
    def ended(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return started(agent) and all(ended(pid) for line in started(agent) for pid in line.split()[:2])


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("time.sleep(600)", Reason.TIMED_OUT),
        ("os.kill(os.getpid(), signal.SIGKILL)", Reason.OPENCLAW_FAILED),
        ("sys.exit('out of memory')", Reason.OPENCLAW_FAILED),
        ("os.write(1, bytes(range(256)) * 9)", Reason.ANSWER_NOT_UNDERSTOOD),
        ("print(json.dumps({'surprise': 1}))", Reason.ANSWER_NOT_UNDERSTOOD),
        ("while True: os.write(1, b'x' * 2**20)", Reason.ANSWER_NOT_UNDERSTOOD),
        # Its first answer is used although it hangs; the same text is no answer to the second question.
        (f"{ANSWER}; time.sleep(600)", Reason.ANSWER_NOT_UNDERSTOOD),
    ],
)
def test_the_lights_concerned_are_unknown_and_nothing_is_left(offline, script, reason):
    before = tree(misbehaving(offline, script).home.state)
    diagnosis = offline.check().diagnosis
    assert (diagnosis[Layer.BOOTSTRAP].light, diagnosis[Layer.BOOTSTRAP].reason) == ("unknown", reason)
    assert diagnosis[Layer.SEARCH].light == "unknown"
    assert (diagnosis[Layer.WORKSPACE].light, diagnosis[Layer.FILE].light) == ("pass", "pass")
    assert (diagnosis[Layer.WORKSPACE].confidence == "runtime") == (ANSWER in script)
    assert eventually(lambda: all_ended(offline))
    assert tree(offline.home.state) == before
    assert TOKEN not in "".join(started(offline))


def test_cancelling_ends_the_whole_group(offline):
    misbehaving(offline, "time.sleep(600)")
    job = Job()
    threading.Thread(target=lambda: eventually(lambda: started(offline)) and job.cancel()).start()
    with pytest.raises(Cancelled):
        check(structs.replace(offline.services, patience=1), offline.target, Depth.RUNTIME, job)
    assert eventually(lambda: all_ended(offline))


def test_a_child_gets_none_of_the_frozen_apps_paths():
    frozen = {
        "LD_LIBRARY_PATH": "/app:/own",
        "LD_LIBRARY_PATH_ORIG": "/own",
        "QT_PLUGIN_PATH": "/app",
        "_PYI_X": "1",
    }
    assert child_environment({**frozen, "HOME": "/h"}) == {"LD_LIBRARY_PATH": "/own", "HOME": "/h"}


def test_an_answer_is_found_among_notices():
    assert json_in('[plugins] loaded\n{"log": 1}\n{\n  "a": [\n{"b": 2}]\n}\nbye') == {"a": [{"b": 2}]}
    assert json_in('{"cut": ') is None
