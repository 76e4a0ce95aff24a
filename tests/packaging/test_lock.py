import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools import ROOT, lockfile

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
GROUPS = {lockfile.APP: PROJECT["project"]["dependencies"], **PROJECT["dependency-groups"]}


@pytest.mark.parametrize("group", GROUPS)
def test_the_lock_covers_pyproject(group):
    wanted = {canonicalize_name(each.name): each.specifier for each in map(Requirement, GROUPS[group])}
    pins = [pin for pin in lockfile.read() if group in pin.groups]
    assert {pin.name for pin in pins} == set(wanted), "run tools/lock"
    assert [pin.name for pin in pins if pin.version not in wanted[pin.name]] == [], "run tools/lock"


def test_every_package_has_hashes_and_no_address():
    text = lockfile.PATH.read_text()
    assert "://" not in text
    assert len(lockfile.read()) == sum(line[0].isalnum() for line in text.splitlines())
    assert all(pin.hashes for pin in lockfile.read())


def test_the_app_gets_what_its_packages_need_and_no_tools():
    names = {pin.name for pin in lockfile.needed_by({lockfile.APP})}
    assert {"pyside6-essentials", "shiboken6", "cffi", "pycparser"} <= names
    assert not {"pytest", "pyinstaller", "mypy"} & names


def test_every_locked_package_is_reached_from_a_group():
    assert lockfile.needed_by(set(GROUPS)) == lockfile.read()
