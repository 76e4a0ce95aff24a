"""Seeded chat channels and bindings, and where OpenClaw's own router sends their messages.

No account has a token, so none ever connects.
"""

import json
import subprocess

from tests.support.openclaw import install

_ACCOUNTS = ("default", "family", "work")
_GROUPS = ("-1001", "-1002")
_FRIEND = "4711"


def _policies(random):
    settings = dict(
        random.choice(
            (
                {},
                {},
                {"dmPolicy": "open", "allowFrom": ["*"]},
                {"dmPolicy": "open", "allowFrom": ["*"]},
                {"dmPolicy": "allowlist", "allowFrom": [_FRIEND]},
                {"dmPolicy": "pairing"},
                {"dmPolicy": "disabled"},
            )
        )
    )
    settings |= random.choice(({}, {"groupPolicy": "open"}, {"groupPolicy": "disabled"}))
    if random.random() < 0.3:
        settings["groups"] = {group: {} for group in random.sample(_GROUPS, random.randint(1, 2))}
    return settings | ({"enabled": False} if random.random() < 0.08 else {})


def channels_and_bindings(random, agents):
    accounts = random.sample(_ACCOUNTS, random.choice((0, 1, 2, 3, 3)))
    telegram = _policies(random)
    if accounts:
        telegram["accounts"] = {name: _policies(random) for name in accounts}
    bindings = []
    for agent in random.choices(agents, k=random.randint(2, 9)):
        match = {"channel": "telegram"}
        if account := random.choice((None, "*", *accounts, *accounts, *map(str.title, accounts))):
            match["accountId"] = account
        peers = (("direct", _FRIEND), ("direct", "*"), ("group", random.choice(_GROUPS)), ("group", "*"))
        if random.random() < 0.4:
            match["peer"] = dict(zip(("kind", "id"), random.choice(peers), strict=True))
        bindings.append({"agentId": agent, "match": match})
    return {"channels": {"telegram": telegram}, "bindings": bindings}


_ROUTER = """
import { createInterface } from "node:readline";
const dist = process.argv[1];
const { resolveAgentRoute } = await import(`${dist}/plugin-sdk/routing.js`);
const gate = await import(`${dist}/plugin-sdk/channel-ingress-runtime.js`);
const telegram = await import(`${dist}/extensions/telegram/api.js`);
for await (const line of createInterface({ input: process.stdin })) {
  const cfg = JSON.parse(line), reached = [];
  for (const accountId of telegram.listTelegramAccountIds(cfg)) {
    const account = telegram.resolveTelegramAccount({ cfg, accountId });
    const peer = { kind: "direct", id: "999" };
    const { ingress } = await gate.resolveStableChannelMessageIngress({
      channelId: "telegram",
      accountId,
      subject: { stableId: peer.id },
      conversation: peer,
      dmPolicy: account.config.dmPolicy ?? "pairing",
      groupPolicy: "disabled",
      allowFrom: account.config.allowFrom ?? [],
    });
    if (!account.enabled || ingress.decision !== "allow") continue;
    try {
      reached.push(resolveAgentRoute({ cfg, channel: "telegram", accountId, peer }).agentId);
    } catch (error) {
      if (error.name !== "AgentSelectionRequiredError") throw error;
    }
  }
  console.log(JSON.stringify(reached));
}
"""


class Router:
    """OpenClaw's code for accounts, admission and routing, since no message can really arrive."""

    def __init__(self, home):
        self._process = subprocess.Popen(
            [install.NODE, "--input-type=module", "--eval", _ROUTER, (install.package() / "dist").as_uri()],
            env=home.env,
            cwd=home.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def open_to_strangers(self, config):
        """The agents that a direct message from an unknown person reaches."""
        print(json.dumps(config), file=self._process.stdin, flush=True)
        return set(json.loads(self._process.stdout.readline()))

    def close(self):
        self._process.kill()
        self._process.communicate()
