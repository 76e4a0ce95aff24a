"""A real notification service, on a private bus and a private screen, with no tray."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import pytest

from memlight.desk import notifications
from memlight.model.catalogue import STATES
from memlight.model.vocabulary import State
from tests.support.homes import write
from tests.support.keyring import private_bus
from tests.support.window.values import HOSTILE, LONG

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the menu-bar icon notifies")


@contextmanager
def running(*arguments, **options):
    assert shutil.which(arguments[0]), f"{arguments[0]} is missing: run tools/prepare tests"
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Dunst:
    def __init__(self, bus):
        self._bus = bus

    def call(self, method, signature=None, *values, interface="org.dunstproject.cmd0"):
        from jeepney import DBusAddress, new_method_call

        address = DBusAddress("/org/freedesktop/Notifications", "org.freedesktop.Notifications", interface)
        return self._bus.send_and_get_reply(
            new_method_call(address, method, signature, values), timeout=30
        ).body

    def is_up(self):
        return self.call("Ping") == ()

    def showing(self):
        properties = "org.freedesktop.DBus.Properties"
        return self.call("Get", "ss", "org.dunstproject.cmd0", "displayedLength", interface=properties)[0][1]

    def received(self):
        self.call("NotificationCloseAll")
        return [(each["summary"][1], each["body"][1]) for each in self.call("NotificationListHistory")[0]]


@pytest.fixture
def dunst(qtbot, monkeypatch, tmp_path):
    from jeepney.io.blocking import open_dbus_connection

    # Left to itself, it would fold equal notifications into one.
    config = write(
        tmp_path / "dunstrc", "[global]\nstack_duplicates = false\n[urgency_normal]\ntimeout = 0\n"
    )
    with ExitStack() as stack:
        address = stack.enter_context(private_bus())["DBUS_SESSION_BUS_ADDRESS"]
        screen = stack.enter_context(
            running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        )
        environ = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "DBUS_SESSION_BUS_ADDRESS": address}
        environ["DISPLAY"] = f":{int(screen.stdout.readline())}"
        stack.enter_context(running("dunst", "-conf", config, env=environ, stdout=subprocess.DEVNULL))
        service = Dunst(stack.enter_context(open_dbus_connection(address)))
        qtbot.waitUntil(service.is_up, timeout=60_000)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield service


def test_one_failure_is_one_notification_and_a_click_opens_that_agent(files, dunst, launch):
    files.configure({"memory": {"search": {"enabled": False}}})
    files.add_agent("first")
    second = files.add_agent("second")
    files.configure({"agents": {"entries": {"second": {"identity": {"name": HOSTILE}}}}})
    app = launch()
    assert not app.window.watch.tray.isSystemTrayAvailable()
    app.window.showMinimized()
    write(second / "MEMORY.md", LONG)
    app.wait_for(dunst.showing)
    write(second / "MEMORY.md", LONG + "- One more.\n")
    app.wait_for(lambda: "One more" in app.window.agent_list.agents[-1].report.cut_map.text)
    assert app.window.agent.target.agent == "first"

    dunst.call("NotificationAction", "u", 0)
    app.wait_for(lambda: app.window.agent.target.agent == "second")
    assert not app.window.isMinimized()
    [(title, body)] = dunst.received()
    entry = STATES[State.BOOTSTRAP_TRUNCATED]
    assert title.endswith(entry.title) and "<" not in title and body == entry.impact


@pytest.mark.parametrize("address", [None, "unix:path=/nonexistent", "nonsense", "a bus with no service"])
def test_a_desktop_with_no_service_is_no_fault(monkeypatch, address):
    before, clicks = set(threading.enumerate()), []
    with private_bus() as bus:
        monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
        if address:
            monkeypatch.setenv(
                "DBUS_SESSION_BUS_ADDRESS", bus["DBUS_SESSION_BUS_ADDRESS"] if " " in address else address
            )
        notifications.notify("Title", "Body", "Open", lambda: clicks.append(1))
        for thread in set(threading.enumerate()) - before:
            thread.join(60)
            assert not thread.is_alive()
    assert clicks == []
