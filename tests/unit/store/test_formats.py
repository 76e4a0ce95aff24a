import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from memlight.engine.store.store import Preferences
from memlight.files.document import Document
from memlight.files.formats import Format
from memlight.files.notices import Notices, UnusableFile
from memlight.files.private import DamagedFile


class Third(Struct, frozen=True):
    folders: tuple[str, ...] = ()


def renamed(fields):
    return {"folder": fields["path"]}


def listed(fields):
    return {"folders": [fields["folder"]]}


@pytest.fixture
def told():
    return Notices()


@pytest.fixture
def document(tmp_path, told):
    return Document(tmp_path / "third.json", Third, told, format=Format(renamed, listed))


@pytest.mark.parametrize(
    "stored", [{"format": 1, "path": "a"}, {"format": 2, "folder": "a"}, {"format": 3, "folders": ["a"]}]
)
def test_each_format_takes_its_steps_and_is_rewritten_only_with_a_change(document, told, stored):
    document.path.write_text(json.dumps(stored))
    assert document.load() == Third(("a",))
    assert json.loads(document.path.read_text()) == stored
    document.update(lambda old: Third((*old.folders, "b")))
    assert json.loads(document.path.read_text()) == {"format": 3, "folders": ["a", "b"]}
    assert told.take() == ()


def test_a_newer_file_is_neither_read_nor_replaced(document, told):
    document.path.write_text('{"format": 4}')
    assert document.load() == document.load() == Third()
    (notice,) = told.take()
    assert "newer Memlight" in notice
    for write in (lambda: document.set(folders=("a",)), lambda: document.encode(Third())):
        with pytest.raises(UnusableFile, match="newer Memlight"):
            write()
    assert document.path.read_text() == '{"format": 4}'


def test_each_damaged_file_is_kept_under_a_name_of_its_own(document, told, tmp_path):
    contents = ['{"format": 1}', '{"format": true}', "[" * 100_000]
    for content in contents:
        document.path.write_text(content)
        assert document.load() == Third()
    assert [path.read_text() for path in sorted(tmp_path.glob("third.damaged*"))] == contents
    assert len(told.take()) == 3
    assert told.take() == ()


def test_a_name_that_is_not_unicode_is_kept(document):
    document.set(folders=(os.fsdecode(b"/home/ren\xe9"),))
    assert os.fsencode(document.load().folders[0]) == b"/home/ren\xe9"


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["records", "id", "no_memory"]), inner),
    max_leaves=5,
)


@given(st.binary() | values.map(lambda value: json.dumps({"format": 1, "records": value}).encode()))
def test_any_bytes_are_read_or_called_damaged(content):
    try:
        assert isinstance(Document(None, Preferences).decode(content), Preferences)
    except DamagedFile as damage:
        assert damage.__cause__
