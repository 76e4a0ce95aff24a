import json
import subprocess
import sys

import pytest

from tests.support import recipes
from tests.support.keyring import private_keyring
from tests.support.live import tree


def memlight(agent, *arguments, env=None, python=()):
    command = [sys.executable, *python, "-m", "memlight", *arguments]
    return subprocess.run(command, env={**agent.home.env, **(env or {})}, capture_output=True, text=True)


def without_search(agent):
    recipes.search_off(agent)
    return agent


@pytest.mark.parametrize(
    ("recipe", "code"),
    [
        (lambda agent: None, 0),
        (recipes.near_limit, 1),
        (recipes.truncated, 2),
        (lambda agent: agent.home.config_path.write_text("{ broken"), 3),
    ],
)
def test_check_exits_as_a_monitoring_plugin(offline, recipe, code):
    recipe(without_search(offline))
    assert memlight(offline, "check").returncode == code


@pytest.mark.parametrize("arguments", [["check", "--depth", "deep"], ["mend"], ["verify"], ["check", "--js"]])
def test_wrong_usage_exits_with_64(offline, arguments):
    assert memlight(offline, *arguments).returncode == 64


@pytest.mark.parametrize(("option", "cause"), [("--profile", "no profile"), ("--agent", "no such agent")])
def test_an_unknown_target_is_named(offline, option, cause):
    done = memlight(offline, "check", option, "nobody")
    assert done.returncode == 3
    assert cause in done.stdout + done.stderr


def test_the_receipt_has_the_promised_shape_and_no_qt_is_loaded(offline):
    recipes.truncated(offline)
    done = memlight(
        offline, "check", "--json", "--expect-workspace", str(offline.workspace), python=["-X", "importtime"]
    )
    receipt = json.loads(done.stdout)
    assert "PySide6" not in done.stderr
    assert (receipt["format"], receipt["verdict"]) == (1, "BOOTSTRAP_TRUNCATED")
    assert (receipt["firstFailedLayer"], receipt["signature"]) == ("bootstrap", None)
    workspace, file, _write, _scope, bootstrap, *_rest = (layer["facts"] for layer in receipt["layers"])
    assert workspace["activeWorkspaceMatches"] is True
    assert (file["fileExists"], file["regularFile"], file["bytes"]) == (
        True,
        True,
        offline.memory.stat().st_size,
    )
    assert (bootstrap["status"], bootstrap["rawChars"]) == (
        "truncated",
        len(offline.memory.read_text().rstrip()),
    )
    assert str(offline.home.folder) not in done.stdout


def test_what_memlight_keeps_is_for_the_user_alone(offline):
    memlight(recipes.track(offline), "check")
    data = offline.services.store.data_dir
    kept = [data, *data.rglob("*")]
    assert len(kept) > 4
    assert [path for path in kept if path.stat().st_mode & 0o077] == []


def test_a_file_name_cannot_drive_the_terminal(offline):
    offline.write("memory/\x1b[2Jnote.md", "text")
    printed = memlight(offline, "check").stdout
    assert "\\x1b[2Jnote.md" in printed
    assert "\x1b" not in printed


if sys.platform == "linux":

    def test_a_receipt_signed_through_the_keyring_verifies_until_it_is_changed(offline):
        path = offline.home.folder / "receipt.json"
        with private_keyring(offline.home.folder) as keyring:
            path.write_text(memlight(offline, "check", "--json", env=keyring).stdout)
            assert memlight(offline, "verify", path, env=keyring).returncode == 0
            assert memlight(offline, "verify", path).returncode != 0
            path.write_text(path.read_text().replace('"SEARCH_STALE"', '"VERIFIED"', 1))
            assert memlight(offline, "verify", path, env=keyring).returncode != 0


def test_repair_previews_then_repairs_then_undoes_beside_a_gateway(agent):
    recipes.truncated(without_search(agent))
    config = agent.home.config_path
    config.write_text(config.read_text().replace("{\n", "{\n  // Tuned by hand.\n", 1))
    original, own = config.read_bytes(), ("--agent", agent.name)
    preview = json.loads(memlight(agent, "repair", "--json", *own).stdout)
    assert (preview["action"], preview["outcome"], preview["after"]) == ("raise-budget", "preview", None)
    assert config.read_bytes() == original

    done = memlight(agent, "repair", "--json", "--yes", *own)
    result = json.loads(done.stdout)
    assert (done.returncode, result["outcome"]) == (0, "repaired")
    assert [result[when]["layers"][4]["facts"]["status"] for when in ("before", "after")] == [
        "truncated",
        "present",
    ]
    assert "// Tuned by hand." in config.read_text()
    assert "t07l25" in agent.prompt()

    assert memlight(agent, "undo", *own).returncode == 0
    assert config.read_bytes() != original
    assert memlight(agent, "undo", "--yes", *own).returncode == 0
    assert config.read_bytes() == original
    assert "t07l25" not in agent.prompt()


def test_yes_alone_never_lifts_the_trust_mark(agent):
    recipes.untrusted(without_search(agent))
    before = tree(agent.workspace)
    done = memlight(agent, "repair", "--yes", "--agent", agent.name)
    assert done.returncode == 2
    assert "The agent wrote again" in done.stdout
    assert tree(agent.workspace) == before
    assert "The agent wrote again" not in agent.prompt()


def test_a_decision_is_written_from_the_command_line(agent):
    fields = ["owner=Studio", "forbidden=print the poster", "condition=P-9 = signed"]
    choices = [word for field in fields for word in ("--choose", field)]
    done = memlight(
        without_search(agent), "repair", "--action", "save-record", "--yes", "--agent", agent.name, *choices
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Unlock condition: P-9 = signed" in agent.prompt()
