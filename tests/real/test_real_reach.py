"""Routing, variables, chat settings and the gateway's door, each beside OpenClaw's own code."""

import json
import random
import ssl
import subprocess
import urllib.request

import pytest

from memlight.engine.openclaw.agent.channels import Account, account_id
from memlight.engine.openclaw.agent.roster import Roster
from memlight.engine.openclaw.agent.router import Chat, Router
from memlight.engine.openclaw.config.loader import Config
from memlight.engine.openclaw.discovery.variables import parse_dotenv
from memlight.engine.openclaw.groups.scope import group_accounts
from memlight.engine.openclaw.release import parse_release
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Route, State
from tests.support import recipes
from tests.support.homes import TOKEN, Home, write
from tests.support.live import LiveAgent, eventually, rpc, told
from tests.support.openclaw import install, ports
from tests.support.openclaw.older import EARLY, MIDDLE

pytestmark = pytest.mark.openclaw


def in_node(home, module, function, call, cases):
    """`call` is JavaScript, in which `real` is that function of the module and `each` is a case."""
    script = f"""
        import {{ readFileSync }} from "node:fs";
        const exported = await import({json.dumps(module.as_uri())});
        const real = Object.values(exported).find((value) => value?.name === "{function}");
        const answer = (each) => {{ try {{ return {call}; }} catch {{ return null; }} }};
        console.log(JSON.stringify(JSON.parse(readFileSync(process.argv[2], "utf8")).map(answer)));
    """
    files = write(home.folder / "ask.mjs", script), write(home.folder / "cases.json", json.dumps(cases))
    done = subprocess.run([install.NODE, *files], env=home.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def some_routing(chance, entries):
    def some(**choices):
        return {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.35}

    accounts = ["default", "work", "Work", "my bot"]
    peers = [
        {"kind": kind, "id": id} for kind in ("direct", "dm", "group", "channel") for id in ("1", "2", "*")
    ]
    narrow = {"peer": peers, "guildId": ["g", "h"], "teamId": ["t"], "roles": [["r"], ["r", "s"], []]}
    bindings = [
        {
            "agentId": chance.choice(["main", "two", "Three", "gone"]),
            "match": {"channel": chance.choice(["discord", "discord", "Discord", "slack"])}
            | some(accountId=[*accounts, "*", "*", "*"])
            | {key: value for key, value in some(**narrow).items() if chance.random() < 0.7},
        }
        | some(type=["route", "route", "acp"])
        for _count in range(chance.randrange(8))
    ]
    members = {"main": {}, "two": {"default": True}, "three": {}}
    agents = {"entries": members} if entries else {"list": [{"id": id, **own} for id, own in members.items()]}
    if entries and chance.random() < 0.5:
        members["two"] = {}
        agents |= {"ownership": "explicit", "defaults": some(systemAgent=[{"agentId": "three"}])}
    return {
        "cfg": {"agents": agents, "bindings": bindings},
        "channel": "discord",
        "accountId": chance.choice([*accounts, "default", "default"]),
        "peer": {"kind": chance.choice(["direct", "group", "channel"]), "id": chance.choice("123")},
        "guildId": chance.choice(["", "g", "g", "h"]),
        "teamId": chance.choice(["", "t"]),
        "memberRoleIds": [chance.choice("rsx")],
    }


@pytest.mark.parametrize("label", [install.NEWEST, MIDDLE, EARLY])
def test_chats_are_routed_as_by_openclaws_router(home, label):
    release, chance = parse_release(label), random.Random(1)
    cases = [some_routing(chance, release.traits.agent_entries) for _count in range(3000)]
    modules = (install.package(label) / "dist").glob("resolve-route-*js")
    module = next(path for path in modules if "function resolveAgentRoute(" in path.read_text())
    theirs = in_node(home, module, "resolveAgentRoute", "real(each).agentId", cases)
    assert {"main", "two", "three"} <= set(theirs)
    profile = home.services().agent(home.target()).profile
    for case, agent in zip(cases, theirs, strict=True):
        config, peer = Config(case["cfg"], {}, {}, {}), case["peer"]
        chat = Chat(
            peer["kind"] == "direct", peer["id"], case["guildId"], case["teamId"], *case["memberRoleIds"]
        )
        account = Account("discord", account_id(case["accountId"]), config, ())
        assert Router(config, Roster(profile, config, release), release).agent_for(account, chat) == agent, (
            case
        )


def test_variables_are_read_as_by_openclaws_library(home):
    chance = random.Random(1)

    def line():
        words = ["a", "/b c", " ", "#", "'", '"', "`", "\\", "\\n", "$X", "=", "é"]
        value, mark = "".join(chance.choices(words, k=chance.randrange(4))), chance.choice(["", "", *"'\"`"])
        start = chance.choice(["", "", " ", "export ", "# "]) + chance.choice("ABC")
        inner = value + chance.choice(["", "", "", "\nmore"])
        return (
            start + chance.choice(["=", "=", " = ", ": "]) + mark + inner + mark + chance.choice(["", " # c"])
        )

    texts = ["\n".join(line() for _line in range(3)) for _count in range(3000)]
    module = install.package(install.NEWEST).parent / "dotenv/lib/main.js"
    for text, theirs in zip(texts, in_node(home, module, "parse", "real(each)", texts), strict=True):
        assert parse_dotenv(text) == theirs, text


@pytest.mark.thorough
def test_openclaw_accepts_each_narrow_way_of_closing_a_leak(home):
    agent = LiveAgent(Home(home.folder, release=MIDDLE).with_openclaw())
    shared = {"groupPolicy": "open", "botToken": "t", "accounts": {"club": {"botToken": "u"}}}
    channels = {
        "discord": {"groupPolicy": "open", "accounts": {"own": {"token": "t"}}},
        "slack": {"channels": {"C1": {}, "C2": {}}},
        "telegram": shared,
    }
    shared["accounts"]["both"] = {"botToken": "v", "groups": {"-1": {}, "-2": {}}}
    matches = [
        {"channel": "slack", "peer": {"kind": "channel", "id": "C2"}},
        {"channel": "telegram", "accountId": "club"},
        {"channel": "telegram", "accountId": "both", "peer": {"kind": "group", "id": "-2"}},
    ]
    bindings = [{"agentId": "two", "match": match} for match in matches]
    roster = {"list": [{"id": "main"}, {"id": "two"}]}
    agent.home.configure({"agents": roster, "channels": channels, "bindings": bindings})
    assert agent.repair(Action.CLOSE_LEAK, Depth.FILES).outcome is Outcome.REPAIRED
    agent.home.openclaw("config", "validate")
    theirs = group_accounts(agent.services.agent(agent.home.target("two")))
    assert theirs == ["slack", "telegram (club)", "telegram (both)"]


def assert_startup_is_observed(agent, settings):
    def applied():
        seen = rpc(agent.home, "config.get")
        arrived = all(seen["parsed"].get(key) == agent.home.config[key] for key in settings)
        return arrived and seen["configRevisionHash"] == seen["appliedConfigHash"]

    recipes.truncated(agent.configure(memory={"search": {"enabled": False}}))
    agent.home.configure(settings)
    eventually(applied)
    report = agent.check()
    startup = report.diagnosis[Layer.BOOTSTRAP]
    assert (startup.state, startup.confidence) == (State.BOOTSTRAP_TRUNCATED, "runtime"), told(report)


@pytest.mark.parametrize("prefix", [">", '{"from": [{model}]'])
def test_a_prefix_on_every_reply_hides_nothing(agent, prefix, no_shared_session):
    assert_startup_is_observed(agent, {"messages": {"responsePrefix": prefix}})


@pytest.mark.thorough
@pytest.mark.parametrize(
    "settings",
    [{"commands": {"allowFrom": {"*": ["1"]}}}, {"session": {"sendPolicy": {"default": "deny"}}}],
    ids=["commands", "sending"],
)
def test_settings_that_bar_the_question_lead_to_another_route(agent, settings):
    assert_startup_is_observed(agent, settings)


@pytest.mark.thorough
def test_a_gateway_behind_tls_with_each_form_of_secret(alone, monkeypatch):
    home = alone.configure(memory={"search": {"enabled": False}}).home
    tls = ports.signed_certificate(home.folder / "tls")
    file = write(home.folder / "secrets.json", json.dumps({"gateway": f"{TOKEN}-file"}))
    file.chmod(0o600)
    write(home.state / ".env", f"GW_TOKEN=`{TOKEN}-variable`\n")
    stored = write(home.folder / "stored", f"{TOKEN}-store")
    home.openclaw("secrets", "store", "set", "GW_STORED", "--kind", "secret", "--value-file", str(stored))
    home.configure(
        {"gateway": {"tls": tls}, "secrets": {"providers": {"mine": {"source": "file", "path": str(file)}}}}
    )

    # The test's own wait for the gateway speaks plain HTTP.
    context = ssl.create_default_context(cafile=tls["caPath"])
    context.check_hostname = False
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    secure = urllib.request.OpenerDirector()
    secure.open = lambda url, timeout: direct.open(url.replace("http:", "https:"), timeout=timeout)
    monkeypatch.setattr(urllib.request, "build_opener", lambda *handlers: secure)

    for token in (
        {"source": "store", "provider": "default", "id": "GW_STORED"},
        {"source": "file", "provider": "mine", "id": "/gateway"},
        "$GW_TOKEN",
    ):
        home.config["gateway"]["auth"]["token"] = token
        home.configure({})
        if not home.gateway:
            home.start_gateway()
        # Each has a value of its own, so the gateway lets Memlight in only once both have read this form.
        eventually(lambda: alone.check().diagnosis.route is Route.GATEWAY, 40)
