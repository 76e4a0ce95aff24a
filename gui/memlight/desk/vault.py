"""The signing key and other secrets, kept in the OS keyring and nowhere else."""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from memlight.desk.keyrings import KeyProblem, Keyring, KeyringError, open_keyring
from memlight.files.environment import user_folders
from memlight.files.private import locked

# The Keychain may be asking the owner for their password. On Linux no prompt is ever raised.
WAIT_SECONDS = 120.0 if sys.platform == "darwin" else 8.0
_KEY_NAME = "receipt-key"
_KEY_BYTES = 32
T = TypeVar("T")


class Vault:
    def __init__(self) -> None:
        self._abandoned: threading.Thread | None = None

    def signing_key(self, create: bool = True) -> bytes | KeyProblem:
        return self._ask(lambda keyring: _signing_key(keyring, create))

    def secret(self, name: str) -> str | None:
        answer = self._ask(lambda keyring: keyring.get(_entry(name)))
        return None if isinstance(answer, KeyProblem) else answer

    def keep_secret(self, name: str, value: str, group: str = "") -> KeyProblem | None:
        """Stores a secret. Those of one `group` can be forgotten together."""

        def keep(keyring: Keyring) -> None:
            # Not every keyring can list its entries, so a group has an entry that does.
            if group and name not in (names := _names_in(keyring, group)):
                _write(keyring, _listing(group), json.dumps([*names, name]))
            _write(keyring, _entry(name), value)

        return self._ask(keep)

    def forget_secrets(self, group: str) -> KeyProblem | None:
        """Deletes a group of secrets. With no keyring there are none."""

        def forget(keyring: Keyring) -> None:
            for entry in (*map(_entry, _names_in(keyring, group)), _listing(group)):
                if keyring.get(entry) is not None:
                    keyring.delete(entry)

        problem = self._ask(forget)
        return None if problem in (KeyProblem.ABSENT, KeyProblem.NOT_SET_UP) else problem

    def _ask(self, question: Callable[[Keyring], T]) -> T | KeyProblem:
        """Asks the keyring on a thread that can be left behind, since a prompt may wait for ever."""
        if self._abandoned and self._abandoned.is_alive():
            return KeyProblem.NO_ANSWER
        answers: list[T | KeyProblem] = []

        def work() -> None:
            try:
                with open_keyring() as keyring:
                    answers.append(question(keyring))
            except KeyringError as error:
                answers.append(error.problem)
            except Exception:  # Each keyring has errors of its own, and none may stop a check.
                answers.append(KeyProblem.REFUSED)

        worker = threading.Thread(target=work, name="keyring", daemon=True)
        worker.start()
        worker.join(WAIT_SECONDS)
        if answers:
            return answers[0]
        self._abandoned = worker
        return KeyProblem.NO_ANSWER


def _entry(name: str) -> str:
    """The keyring entry for a secret. Its prefix keeps it apart from the signing key."""
    return "secret:" + name.encode(errors="backslashreplace").decode()


def _listing(group: str) -> str:
    return f"secrets-of:{group}"


def _names_in(keyring: Keyring, group: str) -> list[str]:
    return list(json.loads(keyring.get(_listing(group)) or "[]"))


def _write(keyring: Keyring, name: str, value: str) -> None:
    keyring.put(name, value)
    if keyring.get(name) != value:
        raise KeyringError(KeyProblem.REFUSED)


def _signing_key(keyring: Keyring, create: bool) -> bytes | KeyProblem:
    stored = keyring.get(_KEY_NAME)
    if stored is None:
        if not create:
            return KeyProblem.NO_KEY
        with locked(user_folders()[1] / "key.lock"):
            stored = keyring.get(_KEY_NAME)
            if stored is None:
                stored = os.urandom(_KEY_BYTES).hex()
                _write(keyring, _KEY_NAME, stored)
    with suppress(ValueError):
        if len(key := bytes.fromhex(stored)) == _KEY_BYTES:
            return key
    return KeyProblem.DAMAGED
