import pytest
from installers import BuildError, contents, elf, linux

from tests.support.homes import write

SOURCE = """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    import only_for_types
def later():
    from striprtf.striprtf import rtf_to_text
    import secretstorage
"""


def test_imports_inside_functions_are_bundled(tmp_path):
    write(tmp_path / "app/__init__.py", "")
    write(tmp_path / "app/lazy.py", SOURCE)
    found = set(contents.modules("linux", tmp_path))
    assert {"app", "app.lazy", "striprtf.striprtf", "secretstorage"} <= found
    assert "only_for_types" not in found


def test_macos_gets_the_keychain_instead_of_the_secret_service():
    found = contents.modules("darwin")
    assert "keyring.backends.macOS" in found
    assert "secretstorage" not in found


def test_depends_names_each_package_once():
    needed = frozenset({"libssl.so.3", "libcrypto.so.3", "libm.so.6", "libz.so.1"})
    assert linux.depends(elf.Demands(needed, (2, 35))) == "libc6 (>= 2.35), libssl3, zlib1g"


def test_a_library_with_no_known_package_stops_the_build():
    with pytest.raises(BuildError, match=r"libnew\.so\.1"):
        linux.depends(elf.Demands(frozenset({"libnew.so.1"}), (2, 35)))
