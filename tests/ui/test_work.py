import threading

import pytest
from PySide6.QtWidgets import QLabel, QWidget

from memlight.desk.link.child import EngineLink
from memlight.desk.vault import Vault
from memlight.model.work import Refused
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.worker import Worker


@pytest.fixture
def parent(shown):
    return shown(QWidget())


@pytest.fixture
def worker(qtbot, parent):
    worker = Worker(EngineLink([], Vault()), parent)
    yield worker
    worker.close()
    qtbot.waitUntil(lambda: not worker.busy)


def test_work_runs_on_another_thread_and_is_heard_on_this_one(qtbot, worker):
    heard = []

    def work(job):
        job.step("looking")
        return threading.current_thread()

    def receive(what):
        heard.append((what, threading.current_thread()))

    worker.start(work, receive, receive, step=receive)
    qtbot.waitUntil(lambda: not worker.busy)
    main = threading.main_thread()
    assert heard[0] == ("looking", main)
    assert heard[1][0] is not main and heard[1][1] is main


def test_a_refusal_brings_its_message_and_a_crash_does_not(qtbot, worker):
    messages, crashes = [], []
    worker.crashed.connect(lambda: crashes.append(True))
    for error in (Refused("The disk is full."), KeyError("private words")):

        def fail(job, error=error):
            raise error

        worker.start(fail, messages.append, messages.append)
        qtbot.waitUntil(lambda: not worker.busy)
    assert messages[0] == "The disk is full."
    assert "private words" not in messages[1]
    assert len(crashes) == 1


def test_abandoned_work_is_not_heard_of(qtbot, worker):
    heard = []
    worker.start(lambda job: "old", heard.append, heard.append).abandon()
    worker.start(lambda job: "new", heard.append, heard.append)
    qtbot.waitUntil(lambda: not worker.busy)
    assert heard == ["new"]


def test_a_dialog_stays_until_its_cancelled_work_has_tidied_up(qtbot, parent, worker):
    started, may_end = threading.Event(), threading.Event()

    def work(job):
        started.set()
        try:
            job.sleep(60)
        finally:
            may_end.wait(60)

    sheet = Sheet(parent, "sheet", "Title")
    sheet.work(worker, work, pytest.fail, pytest.fail)
    sheet.open()
    qtbot.waitUntil(started.is_set)
    sheet.close()
    assert sheet.isVisible()
    assert sheet.findChild(QLabel, "step").text() == "Stopping and tidying up"
    with qtbot.waitSignal(sheet.rejected):
        may_end.set()


def test_a_change_that_a_stop_came_too_late_for_is_still_shown(qtbot, parent, worker):
    started, may_end, results = threading.Event(), threading.Event(), []
    sheet = Sheet(parent, "sheet", "Title")
    sheet.work(
        worker,
        lambda job: started.set() or may_end.wait(60),
        results.append,
        pytest.fail,
        changes_things=True,
    )
    sheet.open()
    qtbot.waitUntil(started.is_set)
    sheet.reject()
    may_end.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert results == [True]
    assert sheet.isVisible()
