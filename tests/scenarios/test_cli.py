import json
import shutil
import subprocess
import sys

import pytest

from tests.support import recipes
from tests.support.homes import ODD_NAME
from tests.support.keyring import private_keyring
from tests.support.live import tree
from tests.support.openclaw import on_disk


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


@pytest.mark.parametrize("command", [["check"], ["trace", "dinghy"], ["repair", "--action", "adopt-notes"]])
def test_nor_can_it_forge_a_row_or_turn_a_sentence_round(offline, command):
    offline.write("memory/a\n  Search Working\u202eb.txt", "The dinghy is red.\n")
    printed = memlight(on_disk.index(offline), *command).stdout
    assert "a\\n  Search Working\\u202eb.txt" in printed
    assert "\u202e" not in printed and "\n  Search Working" not in printed


def test_a_home_folder_that_nobody_has_is_wrong_usage(offline):
    done = memlight(offline, "check", "--expect-workspace", "~nobodyx/a")
    assert done.returncode == 64 and "~nobodyx" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("output", [">&-", ">/dev/full", "| :"] if sys.platform == "linux" else [">&-"])
def test_output_that_goes_nowhere_is_no_verdict(offline, output):
    # The pause lets the reader of a pipe go first.
    script = f'{{ sleep 0.2; "$0" -m memlight check; echo $? >&2; }} {output}'
    done = subprocess.run(
        ["sh", "-c", script, sys.executable], env=offline.home.env, capture_output=True, text=True
    )
    message, code = done.stderr.splitlines()
    assert "could not be written" in message and code == "3"


def test_with_nowhere_to_tell_things_the_answer_is_still_whole(offline):
    script = '"$0" -m memlight check --json --depth runtime 2>&-'
    done = subprocess.run(["sh", "-c", script, sys.executable], env=offline.home.env, capture_output=True)
    assert json.loads(done.stdout)["format"] == 1


@pytest.mark.parametrize("command", [["check"], ["check", "--json"], ["trace", "studio"], ["repair"]])
def test_a_home_whose_name_is_not_utf8_gets_the_same_answer(offline, command):
    recipes.utf16(without_search(offline))
    usual = memlight(offline, *command).returncode
    odd = offline.home.folder / ODD_NAME
    shutil.copytree(offline.home.state, odd / ".openclaw")
    done = memlight(offline, *command, env={"HOME": str(odd)})
    assert "fault in Memlight" not in done.stderr and "UNREADABLE_TEXT" in done.stdout
    assert done.returncode == usual


def test_a_crash_is_one_sentence_and_no_verdict(offline):
    script = (
        "import memlight.cli as c, memlight.cli.checks as k; k.report_text = None; exit(c.main(['check']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=offline.home.env, capture_output=True, text=True
    )
    [message] = done.stderr.splitlines()
    assert done.returncode == 3 and "errors.log" in message
    assert "TypeError" in (offline.services.store.data_dir / "errors.log").read_text()


def test_a_leak_is_never_closed_by_default(home):
    agent = on_disk.healthy(home.folder, "2026.7.1-2")
    agent.home.configure({"channels": {"telegram": {"groupPolicy": "open"}}})
    assert "no repair to make by default" in memlight(agent, "repair", "--yes").stdout
    recipes.truncated(agent)
    preview = json.loads(memlight(agent, "repair", "--json").stdout)
    assert (preview["before"]["verdict"], preview["action"]) == ("SCOPE_LEAK", "raise-budget")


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
