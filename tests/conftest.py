"""Keeps every test away from the real home folder, keyring and screen."""

import copy
import os
from contextlib import closing
from datetime import datetime

import pytest
from hypothesis import HealthCheck, settings

from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.model.vocabulary import Reason
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.openclaw.provider import Provider

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("OPENCLAW_", "XDG_", "DBUS_", "PYTHON_KEYRING")):
                patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        # An address that leads nowhere stops D-Bus and the macOS Keychain from being found by other means.
        patch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent")
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        yield


@pytest.fixture
def home():
    """OpenClaw's files, with no program and no provider: enough for depth `files`."""
    with durable_folder() as folder:
        yield Home(folder)


@pytest.fixture
def offline(home):
    return LiveAgent(home)


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider


@pytest.fixture
def alone(provider):
    """The only agent of an onboarded home of its own, with real OpenClaw and no gateway running."""
    with durable_folder() as folder:
        home = Home(folder, provider).onboard().in_use()
        try:
            yield LiveAgent(home)
        finally:
            home.stop_gateway()


@pytest.fixture(scope="session")
def gateway_home():
    with durable_folder() as folder, closing(Provider()) as provider:
        home = Home(folder, provider).onboard().in_use()
        home.add_agent("bystander")
        # A heartbeat or the night's dreaming would call the provider and write notes during a test.
        dreaming = {"frequency": f"0 {(datetime.now().hour + 12) % 24} * * *"}
        home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}})
        home.configure({"plugins": {"entries": {"memory-core": {"config": {"dreaming": dreaming}}}}})
        try:
            yield home.start_gateway()
        finally:
            home.stop_gateway()


@pytest.fixture
def agent(gateway_home):
    """A new agent on a real gateway that the tests share, since one takes long to start."""
    usual = copy.deepcopy(gateway_home.config)
    gateway_home.provider.reset()
    yield LiveAgent(gateway_home, f"a{os.urandom(4).hex()}")
    gateway_home.config = usual


@pytest.fixture
def no_shared_session(monkeypatch):
    """Spares a test the start of a second OpenClaw for the scope comparison, which has its own tests."""

    def not_compared(*arguments):
        raise CheckUnavailable(Reason.NOT_CHECKED)

    monkeypatch.setattr("memlight.engine.openclaw.runtime.runtime.Runtime.report_apart", not_compared)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"gateway_home", "alone"} & set(item.fixturenames):
            item.add_marker("openclaw")
    # The longest go first, so that two workers finish together.
    items.sort(key=lambda item: ("alone" not in item.fixturenames, "gateway_home" not in item.fixturenames))
