"""The OS keyrings that may hold a secret. Any other backend could put it in a file, or drop it."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend
    from secretstorage import Item

SERVICE = "memlight"
_SECRET_SERVICE = "keyring.backends.SecretService.Keyring"
_KWALLET = "keyring.backends.kwallet.DBusKeyring"
_KEYCHAIN = "keyring.backends.macOS.Keyring"


class KeyProblem(StrEnum):
    """Why the keyring gave no key. The values appear in receipts: never change one."""

    ABSENT = "keyring_absent"
    NOT_SET_UP = "keyring_not_set_up"
    LOCKED = "keyring_locked"
    REFUSED = "keyring_refused"
    NO_ANSWER = "keyring_no_answer"
    NO_KEY = "no_key_yet"
    DAMAGED = "key_damaged"


class KeyringError(Exception):
    def __init__(self, problem: KeyProblem) -> None:
        super().__init__(problem)
        self.problem = problem


class Keyring(Protocol):
    def get(self, name: str) -> str | None:
        """Returns the secret. None only when the keyring is open and has no such entry."""

    def put(self, name: str, value: str) -> None: ...

    def delete(self, name: str) -> None:
        """Deletes an entry that `get` has found."""


class _SecretService:
    """The Linux keyring, asked directly because `keyring` would raise a password prompt."""

    def __init__(self) -> None:
        if not os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
            raise KeyringError(KeyProblem.ABSENT)
        try:
            import secretstorage

            self._bus = secretstorage.dbus_init()
        except Exception as error:
            raise KeyringError(KeyProblem.ABSENT) from error
        if not secretstorage.check_service_availability(self._bus):
            self.close()
            raise KeyringError(KeyProblem.ABSENT)

    def close(self) -> None:
        self._bus.close()

    def get(self, name: str) -> str | None:
        item = self._find(name)
        return item.get_secret().decode() if item else None

    def put(self, name: str, value: str) -> None:
        import secretstorage

        if item := self._find(name):
            item.set_secret(value.encode())
        else:
            collection = secretstorage.Collection(self._bus)
            collection.create_item(f"Memlight: {name}", _attributes(name), value.encode())

    def delete(self, name: str) -> None:
        import secretstorage

        for item in secretstorage.search_items(self._bus, _attributes(name)):
            item.delete()

    def _find(self, name: str) -> "Item | None":
        import secretstorage

        # Every collection is searched, because the default one may have changed since the entry was made.
        for item in secretstorage.search_items(self._bus, _attributes(name)):
            if item.is_locked():
                raise KeyringError(KeyProblem.LOCKED)
            return item
        try:
            if secretstorage.Collection(self._bus).is_locked():
                raise KeyringError(KeyProblem.LOCKED)
        except secretstorage.ItemNotFoundException as error:
            raise KeyringError(KeyProblem.NOT_SET_UP) from error
        return None


def _attributes(name: str) -> dict[str, str]:
    return {"service": SERVICE, "username": name}


class _Backend:
    """The macOS Keychain or KWallet, through `keyring`."""

    def __init__(self, name: str) -> None:
        from keyring.core import load_keyring

        try:
            self._backend: KeyringBackend = load_keyring(name)
        except (ImportError, RuntimeError) as error:
            raise KeyringError(KeyProblem.ABSENT) from error

    def get(self, name: str) -> str | None:
        with _telling_locked():
            return self._backend.get_password(SERVICE, name)

    def put(self, name: str, value: str) -> None:
        with _telling_locked():
            self._backend.set_password(SERVICE, name, value)

    def delete(self, name: str) -> None:
        with _telling_locked():
            self._backend.delete_password(SERVICE, name)


@contextmanager
def _telling_locked() -> Iterator[None]:
    from keyring.errors import KeyringLocked

    try:
        yield
    except KeyringLocked as error:
        raise KeyringError(KeyProblem.LOCKED) from error


@contextmanager
def open_keyring() -> Iterator[Keyring]:
    named = os.environ.get("PYTHON_KEYRING_BACKEND")
    name = named or (_KEYCHAIN if sys.platform == "darwin" else _SECRET_SERVICE)
    if name in (_KEYCHAIN, _KWALLET):
        yield _Backend(name)
        return
    if name != _SECRET_SERVICE:
        raise KeyringError(KeyProblem.ABSENT)
    try:
        service = _SecretService()
    except KeyringError:
        # Older KWallets have no Secret Service; `keyring` reaches them only through dbus-python.
        if named or not find_spec("dbus"):
            raise
        yield _Backend(_KWALLET)
    else:
        with closing(service):
            yield service
