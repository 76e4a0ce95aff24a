import hashlib
import os

import pytest

from memlight.engine.store import versions as module
from memlight.engine.store.store import AgentStore, Settled
from memlight.engine.store.versions import MAX_PER_FILE, Copy, LastLook, Lost, Versions, text_id
from memlight.model.work import Refused
from tests.support.diagnoses import at
from tests.support.homes import write


@pytest.fixture
def store(tmp_path):
    return AgentStore(tmp_path)


@pytest.fixture
def versions(store):
    return Versions(store)


def keep(versions, content, path="MEMORY.md", minute=0, losses=()):
    copy = Copy(path, text_id(content), at(minute))
    versions.keep(LastLook("here", "digest", losses), [(copy, content)], ())
    return copy


def contents(versions, path="MEMORY.md"):
    return [versions.read(version.id) for version in versions.of(path)]


def test_each_text_is_kept_once_in_the_order_last_seen(versions, tmp_path):
    for minute, content in ((5, b"a"), (6, b"\xff\r\n"), (0, b"a")):
        keep(versions, content, minute=minute)
    assert contents(versions) == [b"a", b"\xff\r\n"]
    assert [(version.time, version.size) for version in versions.of("MEMORY.md")] == [(at(0), 1), (at(6), 3)]
    size = versions.extent()[1]
    keep(versions, b"a", "memory/same.md")
    assert versions.extent() == (3, size)
    assert all(path.stat().st_mode & 0o077 == 0 for path in tmp_path.rglob("*"))


def test_later_versions_never_push_out_the_text_of_a_loss(versions):
    losses = (Lost("loss", "here", at(1), (keep(versions, b"precious"),)),)
    for number in range(MAX_PER_FILE + 5):
        keep(versions, b"small %d" % number, losses=losses)
    assert len(versions.of("MEMORY.md")) == MAX_PER_FILE
    assert versions.last_look().losses == losses and versions.read(text_id(b"precious")) == b"precious"


def test_the_oldest_go_first_at_the_size_limit_and_present_files_last(versions, store, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 3500)
    note, *texts = (os.urandom(1000) for _each in range(6))
    keep(versions, note, "memory/note.md")
    for text in texts:
        keep(versions, text)
    assert (contents(versions), contents(versions, "memory/note.md")) == (texts[:-3:-1], [note])
    assert store.notices.take() == ()
    keep(versions, os.urandom(3000), "memory/large.md")
    assert versions.extent()[1] <= 3500 and "only some" in store.notices.take()[0]


def test_an_erased_version_is_refused_and_leaves_no_file(versions, tmp_path):
    copy = keep(versions, b"text")
    versions.erase()
    assert [path.name for path in tmp_path.iterdir()] == ["versions.lock"]
    with pytest.raises(Refused, match="no longer"):
        versions.read(copy.id)


@pytest.mark.parametrize("settled", [False, True])
def test_a_loss_that_the_first_release_was_telling_of_is_taken_over(store, versions, settled):
    long, short = b"long " * 100, b"short"
    for number, content in enumerate((long, short), 1):
        name = f"v1-{number:010d}-1798277053-{hashlib.sha256(content).hexdigest()[:32]}"
        write(store.folder / "versions" / name, content)
    store.losses.update(lambda old: Settled((text_id(long),) * settled))
    assert contents(versions) == [short, long] and not (store.folder / "versions").exists()
    # One that was dealt with stays on record, since an undo can make it count again.
    assert [lost.id for lost in versions.last_look().losses] == [text_id(long)]
