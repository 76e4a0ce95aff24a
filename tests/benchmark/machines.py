"""A check and an idle watch over ssh, on a line with a long round trip."""

import time
from contextlib import closing

from memlight.api.agents import FindAgent, WatchAgents
from memlight.api.checks import Check
from tests.benchmark.rig import side_by_side, write_notes
from tests.support.client import child
from tests.support.homes import Home, durable_folder
from tests.support.machines.relay import Relay
from tests.support.machines.remote import Server

ROUND_TRIP = 0.08
IDLE_SECONDS = 120
# The headers of IP and TCP, on a packet and on its acknowledgement. The relay sees neither.
_HEADER_BYTES = 2 * 52


def _timed(client, request):
    def once():
        start = time.perf_counter()
        client.ask(request)
        return time.perf_counter() - start

    return once


def remote():
    with durable_folder() as folder, closing(Server(folder / "ssh", folder / "home")) as server:
        home = Home(server.home)
        write_notes(home.workspace, 365)
        with closing(Relay(server.start().port, ROUND_TRIP)) as line:
            server.lead_to(line.port)
            for title in ("first connection, with sending the engine", "later connection"):
                with server.client() as there:
                    print(f"{title}: {_timed(there, FindAgent())():.1f} s", flush=True)
            with server.client() as there, child(home.env) as here:
                check = Check(home.target())
                mine, local = side_by_side(_timed(there, check), _timed(here, check), rounds=15)
                print(
                    f"check, 365 notes, {ROUND_TRIP * 1000:.0f} ms away: {mine:.3f} s against {local:.3f} s, "
                    f"{(mine - local) / ROUND_TRIP:.1f} round trips more",
                    flush=True,
                )
                there.ask(WatchAgents((home.target(),)))
                time.sleep(5)
                line.bytes = line.packets = 0
                time.sleep(IDLE_SECONDS)
                sent, packets = (count * 60 / IDLE_SECONDS for count in (line.bytes, line.packets))
                print(f"idle: {sent:.0f} bytes a minute, {sent + packets * _HEADER_BYTES:.0f} with headers")
