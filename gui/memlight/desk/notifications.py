"""Notifications through a Linux desktop's own service, which needs no tray."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_SERVICE, _PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
_ANSWER_SECONDS = 25
_SERVICE_DECIDES = -1  # for how long it is shown


def notify(title: str, body: str, button: str, on_click: Callable[[], object]) -> None:
    """Returns at once. `on_click` is called on another thread. With no service, nothing happens."""
    threading.Thread(target=_show, args=(title, body, button, on_click), daemon=True).start()


def _show(title: str, body: str, button: str, on_click: Callable[[], object]) -> None:
    from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, message_bus, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    arguments = ("Memlight", 0, "memlight", title, body, ["default", button])
    hints = {"desktop-entry": ("s", "memlight")}
    service = DBusAddress(_PATH, _SERVICE, _SERVICE)
    call = new_method_call(service, "Notify", "susssasa{sv}i", (*arguments, hints, _SERVICE_DECIDES))
    signals = MatchRule(type="signal", interface=_SERVICE, path=_PATH)
    heard: deque[Any] = deque()
    # KeyError: the desktop names no bus. ValueError, RuntimeError: jeepney cannot use its address.
    with (
        suppress(OSError, KeyError, ValueError, RuntimeError, DBusErrorResponse),
        open_dbus_connection() as bus,
        bus.filter(signals, queue=heard),
    ):
        bus.send_and_get_reply(message_bus.AddMatch(signals), timeout=_ANSWER_SECONDS)
        (number,) = unwrap_msg(bus.send_and_get_reply(call, timeout=_ANSWER_SECONDS))
        while True:
            signal = bus.recv_until_filtered(heard)
            name = signal.header.fields[HeaderFields.member]
            if signal.body[:1] == (number,) and name in ("ActionInvoked", "NotificationClosed"):
                if name == "ActionInvoked":
                    on_click()
                return
