"""An engine to put requests to, in this process or in a child."""

from contextlib import contextmanager

import psutil

from memlight.api import wire
from memlight.desk.link.child import EngineLink, EngineLost
from memlight.desk.link.launch import engine_command
from memlight.desk.vault import Vault
from memlight.engine.dispatch import Engine
from memlight.model.work import Cancelled, Job, Refused


def over_the_wire(request, reply):
    call = wire.decode(wire.encode(wire.call_for(1, request)), wire.ToEngine)
    assert wire.request_in(call) == request
    return wire.reply_to(request, wire.decode(wire.encode(wire.Replied(1, reply)), wire.FromEngine)).reply


class LocalClient:
    """Quick to start. Every request and reply must survive the wire all the same."""

    def __init__(self, services):
        self.events = []
        self.engine = Engine(services, self.events.append)

    def ask(self, request):
        reply = self.engine.call(request, Job())
        carried = over_the_wire(request, reply)
        assert carried == reply
        return carried


class LostEngine(Exception):
    pass


class Child:
    def __init__(self, link):
        self.link, self.events = link, []

    def ask(self, request):
        return self.answer(self.link.send(request))

    def answer(self, number):
        while True:
            match self.receive():
                case EngineLost(cause):
                    raise LostEngine(cause)
                case wire.Replied(found, reply) if found == number:
                    return reply
                case wire.Declined(found, cause) if found == number:
                    raise Refused(cause)
                case wire.Stopped(found) if found == number:
                    raise Cancelled
                case wire.Crashed():
                    raise AssertionError("the engine crashed")

    def receive(self):
        self.events.append(self.link.news.get(timeout=300))
        return self.events[-1]


@contextmanager
def child(environ, command=None, vault=None):
    link = EngineLink(command or engine_command(), vault or Vault(), environ)
    try:
        yield Child(link)
    finally:
        link.close()
        link.wait(60)


def has_ended(pid):
    """Where nothing reaps orphans, as in a container, one that has ended stays listed."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
