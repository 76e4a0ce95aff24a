"""What an owner does beside a running gateway. Each step needs something that a bundle could lack."""

import json
import subprocess
from contextlib import closing, contextmanager, suppress

from dulwich import porcelain
from PySide6.QtGui import QImage

from memlight.model.catalogue import STATES
from memlight.model.vocabulary import State
from tests.packaging.screens import running, wait_for
from tests.packaging.trial.desktop import OPENCLAW_PATH, new_home, openclaws_variables, wait_for_service
from tests.packaging.trial.repairing import confirm, lights_in, save_receipt, undo
from tests.packaging.trial.root import HOME, output, say
from tests.support.homes import MEMORY, write
from tests.support.live import LiveAgent, rpc
from tests.support.openclaw import talking
from tests.support.openclaw.chats import sql
from tests.support.openclaw.provider import Provider

_BOAT = "# Boat\n\n- The dinghy is red.\n"
_MOORING = "- The mooring at the yacht club is let until spring.\n"
_KEY = "sk-" + "ant-api03-Zq7Lm2Xw9Rt4Yb6Nc8Vd1Hs3Jk5Gf0Pa"
_TYPED = "The van is blue."


def _healthy_agent(root, provider):
    """One line of a note is left only in git."""
    home = new_home(root, provider).configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}})
    agent = LiveAgent(home)
    note, author = agent.write("memory/boat.md", _BOAT + _MOORING), b"A <a@example.org>"
    with porcelain.init(str(agent.workspace)) as repository:
        porcelain.add(repository, [str(note)])
        porcelain.commit(repository, b"Notes", author=author, committer=author)
        porcelain.repack(repository)
    agent.write("memory/boat.md", _BOAT)
    agent.write("memory/shop.md", f"The shop’s key is {_KEY}\n")
    root.give_to_user(HOME)
    return agent


@contextmanager
def _gateway(root, home, variables, log):
    def answers():
        assert home.gateway.poll() is None, log.read_text()
        with suppress(Exception):
            return rpc(home, "memory.search", agentId="main", query="ferry")["results"]

    command = root.as_user("openclaw", "gateway", "run", PATH=OPENCLAW_PATH, **variables)
    with log.open("w") as printed, running(command, stdout=printed, stderr=printed) as home.gateway:
        wait_for("the gateway and its index", answers, 300)
        yield


class _Owner:
    def __init__(self, root, screen, window, agent, variables, pictures):
        self.root, self.screen, self.window, self.agent = root, screen, window, agent
        self.variables, self.pictures = variables, pictures

    def look(self, name):
        self.screen.wait_until_still(self.pictures / f"{name}.png")

    def press(self, *keys):
        self.screen.press(self.window, *keys)

    def confirm(self, name):
        confirm(self.screen, self.window, self.pictures, name)

    def save_edit(self, name, is_saved):
        """An edit's dialog closes at the yes, and the rest happens in the background."""
        dialog = self.screen.wait_for_dialog(self.window)
        self.look(f"{name}-preview")
        self.screen.click_last_button(dialog)
        self.screen.wait_until_alone(self.window)
        wait_for("the save", is_saved, 300)
        self.look(f"{name}-saved")

    def printed(self, *arguments):
        command = self.root.as_user("memlight", *arguments, "--json", **self.variables)
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)

    def trace(self, words, name):
        self.press("ctrl+f")
        self.screen.xdotool("type", words)
        self.look(name)

    def in_memory_view(self, tabs):
        """Presses what comes that many stops after the box at the top."""
        self.press("ctrl+l", "ctrl+f", *["Tab"] * tabs, "space")


def _consent(owner):
    say("One consent turns a healthy agent green, with no chat")
    screen = owner.screen
    owner.look("day-1-unproved")
    owner.press("ctrl+Return")
    dialog = screen.wait_for_dialog(owner.window)
    wait_for("the question", lambda: screen.title(dialog) == "Let Memlight keep main checked?")
    owner.look("day-1-consent")
    screen.click_last_button(dialog)
    screen.wait_until_alone(owner.window)
    save_receipt(owner.root, screen, owner.window, owner.pictures, "day-1-green")
    assert list(lights_in(owner.root).values())[:7] == ["pass"] * 7, lights_in(owner.root)
    assert not owner.agent.provider.chats


def _remember(owner):
    say("A fact that was only said is traced to its chat, and saved")
    agent = owner.agent
    talking.say(agent, talking.ROOFER + "\n\n" + "The weather is mild. " * 80)
    talking.start_afresh(agent)
    assert not sql(agent, "SELECT 1 FROM transcript_events WHERE event_json LIKE '%Ilse%'"), "not compressed"
    [said] = owner.printed("trace", "roofer")["said"]
    assert (said["write"], said["context"]) == ("none", "reset"), said
    owner.trace("roofer", "day-2-said")
    owner.press("ctrl+Return")
    owner.save_edit("day-2-remember", (agent.workspace / "memory/remembered.md").exists)
    assert "Ilse Brandt" in (agent.workspace / "memory/remembered.md").read_text()


def _restore(owner):
    say("A line that only git has is brought back")
    assert [lost["source"] for lost in owner.printed("trace", "mooring")["lost"]] == ["git"]
    owner.trace("mooring", "day-3-lost")
    owner.press("ctrl+Return")
    owner.confirm("day-3-restore")
    assert (owner.agent.workspace / "memory/boat.md").read_text().split() == (_BOAT + _MOORING).split()


def _edit(owner):
    say("MEMORY.md is edited in the Memory view, and that is undone")
    owner.press("ctrl+l")
    owner.look("day-4-memory")
    owner.in_memory_view(3)
    owner.look("day-4-editor")
    owner.screen.xdotool("type", f"{_TYPED}\r")
    owner.press("Tab", "Tab", "space")
    owner.save_edit("day-4-edit", lambda: _TYPED in owner.agent.memory.read_text())
    assert _TYPED in owner.agent.prompt()
    undo(owner.screen, owner.window, owner.pictures, "day-4-undo")
    assert owner.agent.memory.read_text() == MEMORY


def _review(owner):
    say("The review finds a key, which is taken out")
    owner.in_memory_view(7)
    owner.look("day-5-review")
    owner.press("ctrl+f", "Tab", "Tab", "Tab", "space")
    owner.confirm("day-5-forget")
    assert (owner.agent.workspace / "memory/shop.md").read_text() == "The shop’s key is [removed]\n"


def _convert(owner):
    say("A garbled file gives one notification, with no tray, and is converted")
    root, memory = owner.root, owner.agent.memory
    log, config = root.outside("/tmp/notifications"), "/srv/dunstrc"
    write(root.outside(config), "[global]\nstack_duplicates = false\n[urgency_normal]\ntimeout = 0\n")
    dunst = root.as_user("stdbuf", "-oL", "dunst", "-print", "-conf", config, **owner.variables)
    ask = root.as_user("dunstctl", "count", "displayed", **owner.variables)
    with log.open("w") as printed, running(dunst, stdout=printed, stderr=subprocess.DEVNULL):
        wait_for_service(root, owner.variables, "org.freedesktop.Notifications")
        with memory.open("r+b") as file:  # never empty on the way, which would be a loss
            file.write(MEMORY.encode("utf-16"))
        wait_for("the notification", lambda: STATES[State.UNREADABLE_TEXT].title in log.read_text())
        owner.press("ctrl+f", *["shift+Tab"] * 3, "space")  # the Health tab
        owner.look("day-6-notified")
        owner.press("ctrl+Return")
        owner.confirm("day-6-convert")
        assert int(output(*ask)) == 1, log.read_text()
    assert memory.read_text() == MEMORY


def _help(owner):
    say("Help shows the manual with its pictures")
    screen, picture = owner.screen, owner.pictures / "day-7-help.png"
    owner.press("F1")
    dialog = screen.wait_for_dialog(owner.window)
    screen.press(dialog, "Tab", "Tab", "Down", "Down")
    screen.wait_until_still(picture, dialog)
    # Only the page's picture of a failure has any red.
    image = QImage(picture)
    colours = (image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height()))
    assert any(each.red() > 140 and max(each.green(), each.blue()) < 70 for each in colours)
    screen.press(dialog, "Escape")


def look_after_an_agent(root, screen, session, pictures):
    say("A healthy agent's gateway starts")
    with closing(Provider()) as provider:
        agent = _healthy_agent(root, provider)
        variables = session | openclaws_variables(agent.home) | {"DISPLAY": screen.display}
        with (
            _gateway(root, agent.home, variables, pictures / "gateway.log"),
            running(root.as_user("memlight", **variables)) as app,
            screen.pictured_if_stuck(pictures),
        ):
            owner = _Owner(root, screen, screen.wait_for_window(app), agent, variables, pictures)
            for step in (_consent, _remember, _restore, _edit, _review, _convert, _help):
                step(owner)
            owner.press("ctrl+q")
            assert app.wait(120) == 0
