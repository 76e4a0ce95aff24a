"""What Startup says and offers has to fit the cause."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import bootstrap
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.answers import PromptReport, ReportRow
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.homes import MEMORY
from tests.support.openclaw import on_disk
from tests.support.openclaw.on_disk import index, look, states

NOBODY = 65534


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def startup(report):
    detail = report.details[Layer.BOOTSTRAP]
    return states(report).get("bootstrap"), " ".join(detail.sentences), detail.actions


@contextmanager
def as_an_ordinary_owner(folder):
    """Root ignores permissions."""
    usual = os.geteuid()
    if usual == 0:
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, NOBODY, NOBODY)
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(usual)


def test_rules_that_may_not_be_read_are_not_called_too_long():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        ada = on_disk.healthy(Path(name).resolve())
        rules = ada.write("AGENTS.md", "Be brief.\n")
        with pytest.raises(Refused):  # also loads the code, which that user may be unable to
            ada.preview(Action.ENABLE_BOOTSTRAP, Depth.FILES)
        rules.chmod(0)
        with as_an_ordinary_owner(ada.home.folder):
            state, said, actions = startup(look(ada))
            assert (state, actions) == (State.BOOTSTRAP_PARTIAL, (Action.ENABLE_BOOTSTRAP,))
            assert "permissions of AGENTS.md" in said
            assert "horten" not in said
            ada.repair(Action.ENABLE_BOOTSTRAP, Depth.FILES)
            assert startup(look(ada))[0] is None


@pytest.mark.parametrize(
    ("make", "cause", "actions"),
    [
        (Path.mkdir, "not an ordinary file", ()),
        (lambda path: path.write_text("s " * 2**20 + "s"), "larger than 2 MB", ()),
        (lambda path: path.write_text("s " * 11_000), "over its size limit", (Action.RAISE_BUDGET,)),
    ],
)
def test_another_startup_file_is_named_with_its_own_cause(ada, make, cause, actions):
    make(ada.workspace / "SOUL.md")
    state, said, offered = startup(look(ada))
    assert (state, offered) == (State.BOOTSTRAP_PARTIAL, actions)
    assert f"SOUL.md is {cause}" in said


def test_a_long_file_with_old_mac_line_ends_is_not_offered_a_move_of_sections(ada):
    ada.write("MEMORY.md", recipes.long_memory().replace("\n", "\r"))
    state, said, actions = startup(look(index(ada)))
    assert (state, actions) == (State.BOOTSTRAP_TRUNCATED, (Action.RAISE_BUDGET,))
    assert "(CR)" in said
    assert "lines 1" not in said
    with pytest.raises(Refused, match="line ends"):
        ada.preview(Action.CURATE_MEMORY, Depth.FILES)


@pytest.mark.parametrize("line_end", ["\r", "\r\n", "\n"])
def test_line_ends_are_blamed_when_they_make_one_label_hide_the_whole_file(ada, line_end):
    ada.write("MEMORY.md", (MEMORY + "- Ship on Monday. <!-- project: atlas -->\n").replace("\n", line_end))
    state, said, _actions = startup(look(index(ada)))
    assert state is State.BOOTSTRAP_PARTIAL
    assert ("(CR)" in said, "Take the label off" in said) == (line_end == "\r", line_end != "\r")


@pytest.mark.parametrize("origin", ["agent", "untrusted"])
def test_another_memory_plugin_decides_in_place_of_the_trust_record(ada, origin):
    on_disk.trust_record(ada, origin, "Other text.")
    ada.home.configure({"plugins": {"slots": {"memory": "notebook"}}})
    state, said, actions = startup(look(ada))
    assert (state, "“notebook”" in said, actions) == (Reason.UNPREDICTABLE, True, ())


@pytest.mark.parametrize("plugin", ["notebook", "memory-core"])
def test_a_short_file_that_did_not_arrive_is_not_offered_a_shortening(ada, plugin):
    ada.home.configure({"plugins": {"slots": {"memory": plugin}}})
    snapshot = AgentSnapshot(ada.services, ada.target)
    report = PromptReport(str(ada.workspace), 20_000, 60_000, ())
    evidence, detail = bootstrap.gather(
        snapshot, Observations(depth=Depth.RUNTIME, at=snapshot.at, report=report)
    )
    assert (evidence.status, detail.actions) == ("not_loaded", ())
    assert (plugin in " ".join(detail.sentences)) == (plugin == "notebook")


@pytest.mark.parametrize(("skipped", "expected"), [(True, State.BOOTSTRAP_TRUNCATED), (None, None)])
def test_the_first_run_file_takes_no_room_once_the_next_session_would_remove_it(ada, skipped, expected):
    for name in ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md"):
        ada.write(name, "Short.\n")
    ada.write("BOOTSTRAP.md", "b " * 1000)
    ada.home.configure({"agents": {"defaults": {"skipBootstrap": skipped, "bootstrapTotalMaxChars": 2000}}})
    assert startup(look(index(ada)))[0] is expected


@pytest.mark.parametrize(("total", "expected"), [(5000, Reason.UNPREDICTABLE), (None, None)])
def test_starter_files_that_the_next_session_adds_may_use_up_the_room(ada, total, expected):
    ada.home.configure({"agents": {"defaults": {"skipBootstrap": None, "bootstrapTotalMaxChars": total}}})
    assert startup(look(ada))[0] is expected


def test_a_session_that_added_no_starter_files_does_not_prove_that_there_is_room(ada):
    ada.home.configure({"agents": {"defaults": {"skipBootstrap": None, "bootstrapTotalMaxChars": 5000}}})
    snapshot, length = AgentSnapshot(ada.services, ada.target), len(MEMORY.rstrip())
    row = ReportRow("MEMORY.md", "MEMORY.md", False, length, length, False)
    report = PromptReport(str(ada.workspace), 20_000, 5000, (row,))
    with pytest.raises(CheckUnavailable, match="starter files"):
        bootstrap.gather(snapshot, Observations(depth=Depth.RUNTIME, at=snapshot.at, report=report))


def test_a_starter_file_that_can_keep_the_first_session_from_starting_is_named(ada):
    (ada.workspace / "SOUL.md").mkdir()
    ada.home.configure({"agents": {"defaults": {"skipBootstrap": None}}})
    state, said, _actions = startup(look(ada))
    assert (state, "cannot read SOUL.md" in said) == (Reason.FILE_UNREADABLE, True)
