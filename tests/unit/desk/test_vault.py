import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from keyring.errors import KeyringLocked

from memlight.desk import vault
from memlight.desk.keyrings import KeyProblem, open_keyring
from memlight.desk.vault import Vault
from tests.support.keyring import keyring_daemon, private_bus, private_keyring


@pytest.fixture
def use(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))

    def use(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return use


@pytest.mark.parametrize("backend", ["keyring.backends.null.Keyring", "keyrings.alt.file.PlaintextKeyring"])
def test_only_an_os_keyring_is_used(use, backend):
    use({"PYTHON_KEYRING_BACKEND": backend})
    assert Vault().signing_key() is Vault().keep_secret("token", "x") is KeyProblem.ABSENT
    assert Vault().secret("token") is None


def test_no_bus_means_no_keyring(use):
    use({"PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring"})
    assert Vault().signing_key() is KeyProblem.ABSENT


class StandInKeychain:
    """The real Keychain belongs to the user, and cannot be made to refuse or forget."""

    def __init__(self):
        self.entries, self.denies, self.forgets = {}, False, False

    def get_password(self, service, name):
        if self.denies:
            raise KeyringLocked
        return self.entries.get((service, name))

    def set_password(self, service, name, value):
        if not self.forgets:
            self.entries[service, name] = value

    def delete_password(self, service, name):
        del self.entries[service, name]


@pytest.fixture
def keychain(use, monkeypatch):
    keychain = StandInKeychain()
    monkeypatch.setattr("keyring.core.load_keyring", lambda _name: keychain)
    use({"PYTHON_KEYRING_BACKEND": "keyring.backends.macOS.Keyring"})
    return keychain


def test_a_denied_prompt_does_not_replace_the_key(keychain):
    key = Vault().signing_key()
    keychain.denies = True
    assert Vault().signing_key() is KeyProblem.LOCKED
    keychain.denies = False
    assert Vault().signing_key() == key
    assert len(key) == 32


def test_a_group_of_secrets_is_forgotten_and_no_other(keychain):
    Vault().keep_secret("c", "3", "other")
    others = dict(keychain.entries)
    for name in "aba":
        Vault().keep_secret(name, "1", "group")
    keychain.denies = True
    assert Vault().forget_secrets("group") is KeyProblem.LOCKED
    keychain.denies = False
    assert Vault().forget_secrets("group") is Vault().forget_secrets("group") is None
    assert keychain.entries == others


def test_a_key_that_does_not_read_back_is_not_used(keychain):
    keychain.forgets = True
    assert Vault().signing_key() is KeyProblem.REFUSED


class TestSecretService:
    __test__ = sys.platform == "linux"  # macOS has no such service

    def test_the_key_survives_a_locked_keyring_and_a_restart(self, use, tmp_path):
        with private_keyring(tmp_path / "keyring") as variables:
            use(variables)
            assert Vault().signing_key(create=False) is KeyProblem.NO_KEY
            key = Vault().signing_key()
            assert len(key) == 32
            assert Vault().keep_secret("receipt-key", "first") is None
            assert Vault().keep_secret("receipt-key", "tökén") is None
        with private_keyring(tmp_path / "keyring", locked=True) as variables:
            use(variables)
            assert Vault().signing_key() is Vault().keep_secret("other", "x") is KeyProblem.LOCKED
            assert Vault().secret("receipt-key") is None
        with private_keyring(tmp_path / "keyring") as variables:
            use(variables)
            assert Vault().signing_key() == key
            assert Vault().secret("receipt-key") == "tökén"
        stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert key not in stored
        assert key.hex().encode() not in stored

    def test_each_way_to_be_unavailable_is_named(self, use, tmp_path):
        with private_bus() as variables:
            use(variables)
            assert Vault().signing_key() is KeyProblem.ABSENT
        with keyring_daemon(tmp_path / "empty", unlock=False) as (variables, _daemon):
            use(variables)
            assert Vault().signing_key() is KeyProblem.NOT_SET_UP
        with private_keyring(tmp_path / "locked", locked=True) as variables:
            use(variables)
            assert Vault().signing_key() is KeyProblem.LOCKED

    def test_an_entry_that_is_no_key_is_left_alone(self, use, tmp_path):
        with private_keyring(tmp_path / "keyring") as variables:
            use(variables)
            with open_keyring() as keyring:
                keyring.put("receipt-key", "not a key")
                assert Vault().signing_key() is KeyProblem.DAMAGED
                assert keyring.get("receipt-key") == "not a key"

    def test_processes_that_start_together_agree_on_one_key(self, use, tmp_path):
        script = (
            "import secretstorage; from memlight.desk.vault import Vault; print(flush=True); input();"
            "print(Vault().signing_key().hex())"
        )
        with private_keyring(tmp_path / "keyring") as variables, ExitStack() as stack:
            use(variables)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            children = [
                stack.enter_context(subprocess.Popen([sys.executable, "-c", script], **pipes))
                for _ in range(3)
            ]
            for child in children:
                child.stdout.readline()
            for child in children:
                os.write(child.stdin.fileno(), b"\n")
            assert {child.stdout.read().decode().strip() for child in children} == {
                Vault().signing_key().hex()
            }

    def test_a_keyring_that_hangs_is_given_up_on(self, use, tmp_path, monkeypatch):
        with keyring_daemon(tmp_path / "keyring", unlock=True) as (variables, daemon):
            use(variables)
            key = Vault().signing_key()
            daemon.send_signal(signal.SIGSTOP)
            os.waitpid(daemon.pid, os.WUNTRACED)
            with monkeypatch.context() as patch:
                patch.setattr(vault, "WAIT_SECONDS", 0.05)
                assert Vault().signing_key() is KeyProblem.NO_ANSWER
            daemon.send_signal(signal.SIGCONT)
            assert Vault().signing_key() == key
