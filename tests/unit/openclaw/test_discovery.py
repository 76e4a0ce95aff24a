"""Finding the program, the profiles and the agents, as an app that was started from a launcher must."""

import hashlib
import json
import os
import plistlib
import shutil

import pytest

from memlight.engine.agent.agent_list import add_state_dir, choose_program, choose_target, overview
from memlight.engine.check.runner import check
from memlight.engine.openclaw.discovery import program
from memlight.model.vocabulary import Depth, Layer
from memlight.model.work import Job, Refused
from tests.support.homes import write
from tests.support.inside import report_of
from tests.support.live import LiveAgent, told
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import npm_install, package


@pytest.fixture(autouse=True)
def bare(home, monkeypatch):
    """No PATH, and system folders inside the home: this machine may have an OpenClaw of its own."""
    home.env["PATH"] = ""
    monkeypatch.setattr(program, "_SYSTEM", (str(home.folder / "homebrew/bin"),))


def found(home):
    seen = overview(home.services())
    return seen.program, seen.release


def resolved(home, profile=None, agent=None):
    return home.services().agent(choose_target(home.services(), profile, agent))


def script(path, text):
    write(path, text).chmod(0o755)
    return path


def test_nothing_found_is_no_error(home):
    home.config_path.unlink()
    home.workspace.rmdir()
    seen = overview(home.services())
    assert (seen.profiles, seen.program, seen.looked_in) == ((), None, (str(home.state),))


@pytest.mark.parametrize(
    "prefix",
    [
        "homebrew",
        ".npm-global",
        ".local",
        ".bun",
        ".volta",
        "Library/pnpm",
        ".nvm/versions/node/v24.16.0",
        ".asdf/installs/nodejs/24.16.0",
        ".local/share/mise/installs/node/24",
        "Library/Application Support/fnm/node-versions/v24.16.0/installation",
    ],
)
def test_the_usual_places_are_searched(home, prefix):
    launcher = npm_install(home.folder / prefix, MIDDLE)
    assert found(home) == (str(launcher), MIDDLE)


@pytest.mark.parametrize("line", ["prefix=~/my npm", 'prefix = "${HOME}/my npm"\r'])
def test_npms_own_prefix_is_searched(home, line):
    write(home.folder / ".npmrc", f"fund=false\n{line}\n")
    assert str(npm_install(home.folder / "my npm")) == found(home)[0]


def test_path_comes_first_and_then_the_newest_node(home):
    npm_install(home.folder / ".nvm/versions/node/v9.0.0", EARLY)
    npm_install(home.folder / ".nvm/versions/node/v24.1.0", MIDDLE)
    assert found(home)[1] == MIDDLE
    home.env["PATH"] = f"relative:{npm_install(home.folder / 'mine').parent}"
    assert found(home)[1] == "2026.9.6"


@pytest.mark.parametrize(
    "command",
    [
        '"{0}/node" "{0}/my lib/openclaw/dist/entry.js"',
        "node '{0}/my lib/openclaw/openclaw.mjs'",
        'node "$basedir/../../my lib/openclaw/openclaw.mjs"',
    ],
)
def test_a_wrapper_is_read_and_not_run(home, command):
    package(home.folder / "my lib/openclaw", MIDDLE)
    wrapper = script(home.state / "bin/openclaw", f'#!/bin/sh\nexec {command.format(home.folder)} "$@"\n')
    assert found(home) == (str(wrapper), MIDDLE)


def test_behind_a_compiled_shim_the_release_comes_from_the_config(home):
    shim = script(home.folder / ".volta/bin/openclaw", b"\x7fELF\0/a\0/openclaw.mjs")
    home.configure({"meta": {"lastTouchedVersion": EARLY}})
    assert found(home) == (str(shim), None)
    assert resolved(home).release.label == EARLY


def test_what_cannot_be_started_is_passed_over(home):
    write(home.folder / ".local/bin/openclaw", "not executable")
    (home.folder / ".bun/bin/openclaw").mkdir(parents=True)
    write(home.folder / "homebrew/bin/x", "").with_name("openclaw").symlink_to("openclaw")
    assert found(home) == (None, None)


def test_the_operators_choice_wins_and_must_be_a_program(home):
    npm_install(home.folder / "homebrew")
    choose_program(home.services(), chosen := npm_install(home.folder / "elsewhere", MIDDLE))
    assert found(home) == (str(chosen), MIDDLE)
    with pytest.raises(Refused, match="not a program"):
        choose_program(home.services(), home.config_path)


def test_every_profile_and_agent_is_listed_with_the_default_first(home):
    agents = {"list": [{"id": "a", "name": "Ann"}, {"id": "b", "default": True, "identity": {"name": "Bo"}}]}
    write(home.folder / ".openclaw-work/openclaw.json", json.dumps({"agents": agents}))
    write(home.folder / ".openclaw-broken/openclaw.json", "{")
    (home.folder / ".openclaw-empty").mkdir()
    listed = [
        (profile.name, [agent.name for agent in profile.agents], bool(profile.problem))
        for profile in overview(home.services()).profiles
    ]
    assert listed == [
        ("default", ["main"], False),
        ("broken", ["main"], True),
        ("work", ["Bo", "Ann"], False),
    ]
    assert resolved(home, "work").workspace == home.folder / ".openclaw-work/workspace"
    with pytest.raises(Refused, match="default, broken, work"):
        resolved(home, "play")


@pytest.mark.parametrize(
    ("env", "config", "workspace"),
    [
        ({"OPENCLAW_HOME": "~/h"}, "h/.openclaw/openclaw.json", "h/.openclaw/workspace"),
        ({"OPENCLAW_STATE_DIR": "~/s"}, "s/openclaw.json", "s/workspace"),
        ({"OPENCLAW_CONFIG_PATH": "~/c.json5"}, "c.json5", ".openclaw/workspace"),
        ({"OPENCLAW_PROFILE": "p"}, ".openclaw-p/openclaw.json", ".openclaw-p/workspace"),
        ({}, ".clawdbot/clawdbot.json", ".openclaw/workspace"),
    ],
)
def test_the_environment_selects_as_it_does_for_openclaw(home, env, config, workspace):
    home.config_path.unlink()
    write(home.folder / config, "{}")
    home.env |= env
    agent = resolved(home)
    assert (agent.profile.config_path, agent.workspace) == (home.folder / config, home.folder / workspace)


@pytest.mark.parametrize("picked", ["disk", "disk/.openclaw"])
def test_an_added_folder_is_kept_once(home, picked):
    state = write(home.folder / "disk/.openclaw/openclaw.json", "{}").parent
    for _twice in range(2):
        add_state_dir(home.services(), home.folder / picked)
    assert [profile.state_dir for profile in overview(home.services()).profiles] == [home.state, state]
    assert resolved(home, str(state)).workspace == state / "workspace"
    with pytest.raises(Refused, match="holds no OpenClaw"):
        add_state_dir(home.services(), home.folder / "tmp")


def systemd(home, command, **env):
    unit = home.folder / ".config/systemd/user/openclaw-gateway.service"
    first, *rest = env.items()
    words = " \\\n ".join(f'"{word}"' for word in command)
    write(unit, f'[Service]\nExecStart={words}\n#Environment=NO=1\nEnvironment="{first[0]}={first[1]}"\n')
    write(unit.with_name(f"{unit.name}.d") / "more.conf", "[Service]\nEnvironmentFile=-%h/gateway.env\n")
    write(home.folder / "gateway.env", "".join(f"{name}={value}\n" for name, value in rest))


def launchd(home, command, **env):
    job = {"ProgramArguments": list(map(str, command)), "EnvironmentVariables": env}
    write(
        home.folder / "Library/LaunchAgents/ai.openclaw.gateway.plist",
        plistlib.dumps(job, fmt=plistlib.FMT_BINARY),
    )


def launchd_with_env_file(home, command, **env):
    lines = "".join(f"export {name}='{value}'\n" for name, value in env.items())
    launchd(home, ["/bin/sh", "/wrapper.sh", write(home.state / "service-env/gateway.env", lines), *command])


@pytest.mark.parametrize("service", [systemd, launchd, launchd_with_env_file])
def test_what_only_the_service_file_says_counts(home, service):
    home.config_path.unlink()
    home.workspace.rmdir()
    npm_install(home.folder / "homebrew")
    write(home.folder / "my state/openclaw.json", "{agents: {defaults: {workspace: '~/${DESK}'}}}")
    entry = package(home.folder / "Application Support/openclaw", MIDDLE).parent / "dist/index.js"
    service(home, ["/node", entry, "gateway"], OPENCLAW_STATE_DIR=f"{home.folder}/my state", DESK="big desk")
    agent = resolved(home)
    assert (agent.workspace, agent.release.label) == (home.folder / "big desk", MIDDLE)
    assert found(home)[1] == MIDDLE
    assert "NO" not in agent.profile.env


@pytest.mark.parametrize("service", [systemd, launchd])
@pytest.mark.parametrize(
    ("variable", "defaults"), [("OPENCLAW_WORKSPACE_DIR", {}), ("BRAIN", {"workspace": "${BRAIN}"})]
)
def test_a_variable_that_the_service_lacks_is_named(home, service, variable, defaults):
    home.configure({"agents": {"defaults": defaults}})
    home.env[variable] = str(write(home.folder / "brain/MEMORY.md", "Text.\n").parent)

    def light():
        report = check(home.services(), home.target(), Depth.FILES, Job())
        return report.diagnosis[Layer.WORKSPACE].light, f"{variable} is set for Memlight" in told(report)

    assert light() == ("pass", False)
    service(home, ["/node", "gateway"], OTHER="1")
    assert light() == ("unknown", True)
    service(home, ["/node", "gateway"], **{variable: home.env[variable]})
    assert light() == ("pass", False)


def test_a_workspace_with_an_unset_variable_is_never_green(home):
    home.configure({"agents": {"defaults": {"workspace": "~/${BRAIN}"}}})
    report = check(home.services(), home.target(), Depth.FILES, Job())
    assert report.diagnosis[Layer.WORKSPACE].light == "unknown"
    assert "${BRAIN}" in told(report)


def test_a_service_that_has_moved_comes_before_what_it_left_behind(home):
    moved = write(home.folder / "data/openclaw.json", "{}").parent
    systemd(home, ["/node", "gateway"], OPENCLAW_STATE_DIR=moved)
    assert [profile.state_dir for profile in overview(home.services()).profiles] == [moved, home.state]
    assert resolved(home).profile.state_dir == moved
    home.env["OPENCLAW_STATE_DIR"] = str(home.state)
    assert resolved(home).profile.state_dir == home.state


def test_a_relative_workspace_starts_where_the_service_does(home):
    home.configure({"agents": {"defaults": {"workspace": "./desk"}}})
    job = {"ProgramArguments": ["/node", "gateway"], "WorkingDirectory": str(home.state)}
    write(home.folder / "Library/LaunchAgents/ai.openclaw.gateway.plist", plistlib.dumps(job))
    assert resolved(home).workspace == home.state / "desk"
    shutil.rmtree(home.folder / "Library")
    write(home.folder / ".config/systemd/user/openclaw-gateway.service", "WorkingDirectory=-%h/srv\n")
    assert resolved(home).workspace == home.folder / "srv/desk"


def test_variables_from_the_working_folder_are_never_handed_to_a_child(home):
    write(home.folder / ".env", "DESK=a\nOPENCLAW_WORKSPACE_DIR=/elsewhere\n")
    agent = resolved(home)
    assert (agent.config.env["DESK"], agent.workspace) == ("a", home.workspace)
    assert "DESK" not in agent.profile.env


def test_a_service_may_name_the_launcher(home):
    npm_install(home.folder / "homebrew")
    systemd(home, [launcher := npm_install(home.folder / "old", MIDDLE), "gateway"], A="b")
    assert found(home) == (str(launcher), MIDDLE)


def test_damaged_service_files_are_passed_over(home):
    write(home.folder / "Library/LaunchAgents/ai.openclaw.gateway.plist", "<plist><dict>")
    write(
        home.folder / ".config/systemd/user/openclaw-gateway.service", b"ExecStart='\xff\nEnvironmentFile=/\0"
    )
    assert resolved(home).workspace == home.workspace


@pytest.mark.parametrize(("pid", "alive"), [(os.getpid(), True), (2**22 + 1, False)], ids=["alive", "dead"])
def test_the_program_of_a_running_gateway_wins(home, pid, alive):
    npm_install(home.folder / "homebrew")
    served = package(home.folder / "newer", "2026.10.1")
    script(home.state / "tmp/agent-cli/openclaw", f"#!/bin/sh\nexec node {served}\n")
    write(home.state / "tmp/openclaw-0/gateway.state.lock", json.dumps({"pid": pid, "port": home.port}))
    assert found(home)[1] == ("2026.10.1" if alive else "2026.9.6")


def test_an_older_gateway_is_known_by_its_lock_among_the_temporary_files(home):
    assert resolved(home).profile.gateway() is None
    name = f"gateway.{hashlib.sha256(bytes(home.config_path)).hexdigest()[:8]}.lock"
    write(home.folder / f"tmp/openclaw-{os.getuid()}" / name, json.dumps({"pid": os.getpid()}))
    assert resolved(home).profile.gateway().alive


def test_a_gateway_from_before_an_upgrade_is_named_and_not_asked(home):
    name = f"gateway.{hashlib.sha256(bytes(home.config_path)).hexdigest()[:8]}.lock"
    write(home.folder / f"tmp/openclaw-{os.getuid()}" / name, json.dumps({"pid": os.getpid()}))
    report = report_of(LiveAgent(home))
    assert report.diagnosis[Layer.SEARCH].light == "unknown"
    assert "since before the upgrade" in str(report.observations.failure)
