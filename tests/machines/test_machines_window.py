"""Other machines in the real window, behind a real sshd."""

import sys
from contextlib import ExitStack, closing, contextmanager

import pytest
from msgspec import structs
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QListWidget

from memlight.api.next_steps import UiCommand
from memlight.desk.machines.machine import Machine, SavedMachines, added_machines
from memlight.files.notices import Notices
from memlight.model.vocabulary import Light, State
from tests.support.homes import MEMORY, Home, write
from tests.support.keyring import private_keyring
from tests.support.live import LiveAgent, tree
from tests.support.machines.containers import NAME, Container
from tests.support.machines.relay import Relay
from tests.support.machines.remote import HOST, JUMP, PASSPHRASE, Server, make_key, script
from tests.support.openclaw.chats import Chat
from tests.support.openclaw.talking import ROOFER
from tests.support.window.driver import LEFT, Driver
from tests.support.window.values import as_page
from tests.ui.test_memory import KEY

pytestmark = pytest.mark.slow
GARBLED = MEMORY.encode("utf-16")


class Owner(Driver):
    """A login waits for its answers, so the window is not idle between these steps."""

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=self.patience * 1000)

    def at(self, title):
        self.until(lambda: self.dialog and title in self.dialog.windowTitle())

    def press(self, name):
        widget = self.find(name)
        self.qtbot.mouseClick(widget, LEFT, pos=QPoint(12, widget.height() // 2))

    def answer(self, title, text=None):
        self.at(title)
        if text:
            self.find("secret").setText(text)
        self.press("yes")

    def rows(self):
        listed = self.window.findChild(QListWidget, "agents")
        return [listed.item(row).text() for row in range(listed.count())]

    def show_row(self, row):
        self.window.findChild(QListWidget, "agents").setCurrentRow(row)

    def explanation(self):
        return self.text("explanation") if self.find_all("machinePage") else ""


@pytest.fixture
def there(scratch):
    home = Home(scratch / "there").configure({"memory": {"search": {"enabled": False}}})
    write(home.workspace / "MEMORY.md", GARBLED)
    return home


@pytest.fixture
def desk(qtbot, scratch, there, monkeypatch):
    """Gives the server and this computer's home, and a way to open the window."""
    with ExitStack() as held:

        def prepare(*added, **options):
            server = held.enter_context(closing(Server(scratch / "ssh", there.folder, **options))).start()
            server.install_memlight()
            monkeypatch.setenv("HOME", str(server.desk))
            added_machines(Notices()).update(lambda old: SavedMachines(added))
            here = Home(server.desk)
            write(here.workspace / "MEMORY.md", MEMORY)
            services = structs.replace(here.services(), environ=server.environ)
            return server, here, lambda: held.enter_context(Owner(qtbot, services, patience=90))

        yield prepare


def stored():
    return added_machines(Notices()).load().machines


def test_from_a_light_that_says_elsewhere_to_a_repair_there_and_removal(desk, there):
    server, here, launch = desk(passphrase=PASSPHRASE, known=False)
    here.configure({"gateway": {"mode": "remote", "remote": {"sshTarget": HOST}}})
    app = launch()
    assert app.text("mainButton") == "Add its machine…"
    app.click("mainButton")
    assert (app.text("host"), server.log.read_text().count("preauth")) == (HOST, 0)
    app.press("yes")
    app.at("Is this your machine?")
    assert "SHA256:" in app.text("fingerprint")
    app.press("yes")
    app.answer("Unlock", "a slip")
    app.until(lambda: "not right" in app.words())
    app.answer("Unlock", PASSPHRASE)
    app.until(lambda: not app.dialog and app.window.agent.report)
    assert app.rows() == [HOST, "main"] and app.verdict() is State.UNREADABLE_TEXT
    assert [machine.host for machine in stored()] == [HOST]
    assert not [
        path for path in server.desk.rglob("*") if path.is_file() and b"low tide" in path.read_bytes()
    ]

    app.press_main()
    app.vouch()
    app.yes()
    assert (there.workspace / "MEMORY.md").read_text() == MEMORY
    app.undo()
    assert (there.workspace / "MEMORY.md").read_bytes() == GARBLED

    app.menu("removeMachine")
    app.click("history")
    app.yes()
    assert (app.rows(), stored()) == (["Agents", "main"], ())
    assert not list(there.folder.rglob("memlight"))


def test_a_container_that_runs_there_is_offered(desk, there, scratch):
    server, _here, launch = desk()
    Container(scratch, server.tools, server.tools, "/home/node", {"/home/node/.openclaw": there.state})
    app = launch()
    app.click("addMachine")
    assert f"{HOST}\nFrom your SSH settings" in app.words() and not app.text("host")
    app.find("host").setText("not an address")
    app.click("yes")
    assert "not the address" in app.text("fault")
    app.find("choices").setCurrentRow(0)
    app.press("yes")
    app.answer("Where does your agent run?")
    app.until(lambda: not app.dialog and app.window.agent.report)
    assert app.rows() == ["This computer", "main", f"{NAME} on {HOST}", "main"]
    assert str(app.report.target.state_dir) == "/home/node/.openclaw"


def test_an_install_with_no_engines_says_so_before_it_connects(desk, scratch):
    server, _here, launch = desk()
    server.environ["MEMLIGHT_ENGINES"] = str(scratch / "none")
    app = launch()
    app.menu("addMachine")
    assert "came without the files" in app.words() and "install nothing" not in app.words()
    assert not server.logins()


def test_a_container_here_is_filled_in_until_an_address_is_typed(desk, there, scratch, qtbot):
    server, _here, launch = desk()
    Container(scratch, server.desk / "bin", server.tools, "/home/node", {})
    app = launch()
    app.menu("addMachine")
    assert (app.text("host"), app.text("container")) == ("", NAME)
    qtbot.keyClicks(app.find("host"), HOST)
    assert (app.text("host"), app.text("container")) == (HOST, "")


def test_at_launch_nothing_is_asked_and_a_silent_machine_holds_up_no_other(desk):
    server, _here, launch = desk(Machine(container="asleep"), Machine(HOST), passphrase=PASSPHRASE)
    script(server.desk / "bin/docker", "exec /bin/sleep 50")
    app = launch()
    here, asleep, _locked = app.window.agent_lists.agents
    app.show_row(5)
    app.until(lambda: "needs you to sign in" in app.explanation())
    assert here.report and not app.dialog
    app.press("connect")
    app.answer("Unlock", PASSPHRASE)
    app.until(lambda: not app.dialog and app.window.agent.report)
    assert app.verdict() is State.UNREADABLE_TEXT and asleep.standing.word == "Connecting…"


def test_a_lost_machine_is_unknown_until_it_is_back_and_a_changed_key_stops_the_tries(desk, there):
    server, _here, launch = desk(Machine(HOST))
    with closing(Relay(server.port)) as line:
        server.lead_to(line.port)
        app = launch()
        app.show_row(3)
        app.until(lambda: app.window.agent.report)
        line.cut()
        app.until(lambda: "was lost" in app.explanation())
        assert app.window.agent.report is None and app.window.agent.standing.word == "Not connected"
        write(there.workspace / "MEMORY.md", MEMORY)
        app.until(lambda: app.window.agent.report)
        assert app.lights()["file"] is Light.PASS
        write(there.workspace / "MEMORY.md", GARBLED)
        app.until(lambda: app.notifications)

        write(server.known_hosts, f"{HOST} {make_key(server.folder / 'earlier_key')}")
        line.cut()
        app.until(lambda: "posing as it" in app.explanation())
        assert not app.window.agent_list._restart.isActive()
        app.menu("removeMachine")
        assert "files stay there" in app.words()
        app.yes()
        assert stored() == ()


def test_behind_a_jump_host_both_are_confirmed_and_one_key_is_unlocked_once(desk):
    server, _here, launch = desk(passphrase=PASSPHRASE, known=False)
    with server.behind_a_jump_host(known=False):
        app = launch()
        app.menu("addMachine")
        app.find("host").setText(HOST)
        app.press("yes")
        app.until(lambda: f"never connected to {JUMP}" in app.words())
        app.press("yes")
        app.answer("Unlock", PASSPHRASE)
        app.until(lambda: f"never connected to {HOST}" in app.words())
        app.press("yes")
        app.until(lambda: not app.dialog or app.find_all("secret"))
        assert not app.dialog, app.words()
        app.until(lambda: app.window.agent.report)
        assert app.verdict() is State.UNREADABLE_TEXT


@pytest.fixture
def carried(desk, there):
    """The window, showing the far agent through the engine that is sent there."""
    write(there.workspace / "MEMORY.md", MEMORY)
    server, _here, launch = desk(Machine(HOST))
    (server.tools / "memlight").unlink()
    app = launch()
    app.show_row(3)
    app.wait_for(lambda: app.window.agent.report)
    return app


def test_its_memory_is_read_watched_edited_and_reviewed_and_its_history_tells(carried, there, scratch):
    app, memory = carried, there.workspace / "MEMORY.md"
    write(scratch / "ssh/desk/.openclaw/workspace/MEMORY.md", "- Another agent of the same name.\n")
    app.click("memory")
    assert app.text("memoryText") == as_page(MEMORY)
    write(memory, f"{MEMORY}- Key: {KEY}\n")
    app.wait_for(lambda: "Key:" in app.text("memoryText"))
    assert KEY not in app.text("memoryText")
    app.click("review")
    app.begin("fix-secret")
    app.yes()
    app.close_dialog()
    app.click("leaveReview")
    reviewed = memory.read_text()
    assert reviewed == f"{MEMORY}- Key: [removed]\n"

    app.click("editFile")
    app.find("draft").insertPlainText("- Typed from afar.\n")
    app.begin("saveDraft")
    app.yes()
    app.close_dialog()
    assert memory.read_text() == f"- Typed from afar.\n{reviewed}"
    assert app.text("memoryText") == as_page(memory.read_text())
    app.undo()
    assert memory.read_text() == reviewed and app.text("memoryText") == as_page(reviewed)

    app.open_history()
    kinds = [entry.text().partition(":")[0] for entry in app.find_all("entry")]
    assert [kind for kind in kinds if kind in ("Undone", "Repair")] == ["Undone", "Repair", "Repair"]
    app.show_row(1)
    app.wait_for(lambda: "Repair" not in app.words())
    assert not [path for path in tree(scratch / "ssh/desk").values() if path and b"studio" in path]


def test_what_it_was_told_is_saved_and_what_it_loses_is_noticed_and_brought_back(carried, there):
    app, memory = carried, there.workspace / "MEMORY.md"
    Chat(LiveAgent(there, with_memory=False)).says(ROOFER).answers("Noted. " * 200).store("reset")
    app.menu("changes")
    assert app.text("quote") == f"“{ROOFER}”"
    app.trace("roofer")
    assert app.text("traceVerdict") == "It was said, but not written down"
    app.repair_traced()
    app.pick("when=always")
    app.yes()
    app.close_dialog()
    assert app.traced.match.path == "MEMORY.md" and "Ilse Brandt" in (whole := memory.read_text())

    app.menu("health")
    write(memory, "")
    app.wait_for(lambda: app.notifications and app.verdict() is State.MEMORY_LOST)
    app.press_main()
    app.vouch()
    app.yes()
    app.close_dialog()
    assert memory.read_text().strip() == whole.strip() and app.lights()["file"] is Light.PASS
    assert len(app.notifications) == 1 and HOST in app.notifications[0]


class TestWithAKeyring:
    __test__ = sys.platform == "linux"  # on macOS there is only the user's own

    def test_a_token_goes_with_its_machine_and_a_locked_keyring_is_told_of(self, desk, scratch, monkeypatch):
        @contextmanager
        def keyring(**options):
            with private_keyring(scratch / "keyring", **options) as variables:
                for name, value in variables.items():
                    monkeypatch.setenv(name, value)
                yield

        _server, _here, launch = desk(Machine(HOST), Machine(container=NAME))
        app = launch()
        app.show_row(3)
        app.wait_for(lambda: app.window.agent.report)
        first, second = (agent_list.vault for agent_list in app.window.agent_lists.remote)
        name = app.window.agent_list.overview.profiles[0].token_name
        with keyring():
            second.keep_secret(name, "another’s")
            app.window.commands.make(UiCommand.ENTER_TOKEN)
            app.find("token").setText("typed")
            app.yes()
            app.close_dialog()
            assert first.secret(name) == "typed"
            app.menu("removeMachine")
            app.yes()
            assert (app.dialog, first.secret(name), second.secret(name)) == (None, None, "another’s")
        with keyring(locked=True):
            app.show_row(3)
            app.menu("removeMachine")
            app.yes()
            assert stored() == () and "still there" in app.words()
