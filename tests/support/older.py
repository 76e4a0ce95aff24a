"""Homes on the older releases of OpenClaw, which are asked through the command line only."""

from contextlib import closing, contextmanager

from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.provider import Provider

STRICT, MIDDLE, EARLY = "2026.7.35", "2026.7.1-2", "2026.3.24"  # the first drops an edited file at once
# It has no token, so nothing can connect.
GROUP_CHANNEL = {"channels": {"telegram": {"groupPolicy": "open"}}}


@contextmanager
def agent_on(release):
    with durable_folder() as folder, closing(Provider()) as provider:
        home = Home(folder, provider, release).onboard().in_use()
        try:
            yield LiveAgent(home)
        finally:
            home.stop_gateway()
