import pytest

from memlight.engine.store import versions as module
from memlight.engine.store.store import AgentStore
from memlight.engine.store.versions import MAX_VERSIONS, Versions
from memlight.model.work import Refused
from tests.support.diagnoses import at


@pytest.fixture
def versions(tmp_path):
    return Versions(AgentStore(tmp_path))


def contents(versions):
    return [versions.read(version.id) for version in versions.list()]


def test_each_text_is_kept_once_in_the_order_last_seen(versions, tmp_path):
    for minute, content in ((5, b"a"), (6, b"\xff\r\n"), (0, b"a"), (1, b"a")):
        versions.keep(content, at(minute))
    assert contents(versions) == [b"a", b"\xff\r\n"]
    assert [(version.time, version.size) for version in versions.list()] == [(at(0), 1), (at(6), 3)]
    assert all(path.stat().st_mode & 0o077 == 0 for path in tmp_path.rglob("*"))


def test_an_emptied_file_never_pushes_out_the_last_large_version(versions):
    for content in (b"h" * 9000, b"e" * 1000, b"l" * 1000, b""):
        versions.keep(content, at(0))
    for number in range(MAX_VERSIONS + 5):
        versions.keep(b"small %d" % number, at(number))
    kept = contents(versions)
    assert len(kept) == MAX_VERSIONS
    assert kept[-2:] == [b"l" * 1000, b"h" * 9000]


def test_a_slowly_shrinking_file_keeps_its_largest_version_within_the_byte_limit(versions, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 3000)
    for size in range(1000, 990, -1):
        versions.keep(b"x" * size, at(0))
    assert [version.size for version in versions.list()] == [991, 992, 1000]


def test_a_damaged_or_erased_version_is_refused(versions, tmp_path):
    version = versions.keep(b"text", at(0))
    next(tmp_path.glob("versions/*")).write_bytes(b"tex?")
    with pytest.raises(Refused, match="damaged"):
        versions.read(version.id)
    versions.erase()
    assert versions.list() == ()
    with pytest.raises(Refused, match="no longer"):
        versions.read(version.id)
