"""What a backup holds, which earlier ones stay, and which files are refused."""

import errno
import json
import shutil
import stat
from datetime import UTC, datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.desk.backups import archive, maker
from memlight.desk.backups.archive import MANIFEST
from memlight.desk.backups.restoring import verified
from memlight.desk.backups.schedule import BackupSchedule, make_weekly
from memlight.model.backup import is_safe_name
from memlight.model.work import Job, Refused
from tests.support.backups import PEOPLE, back_up, gathered, memlight, written_by_hand
from tests.support.homes import TOKEN, write
from tests.support.live import LiveAgent, tree
from tests.support.openclaw.chats import Chat


def contents(path):
    with ZipFile(path) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def rezipped(path, change):
    files = contents(path)
    with ZipFile(path) as opened:
        comment = opened.comment
    with ZipFile(path, "w", ZIP_DEFLATED) as opened:
        opened.comment = comment
        for name, content in change(files).items():
            opened.writestr(name, content)


def test_it_is_the_memory_in_plain_files_and_nothing_else(old):
    Chat(old).says("Nobody wrote down the zeppelin.").answers().store()
    write(old.workspace / "memory/.dreams/session-corpus/today.md", "User: the zeppelin\n")
    write(old.workspace / "projects/plan.md", "Not memory: the zeppelin.\n")
    old.write("memory/prices.txt", "Kiln shelves: 40 euros.\n")
    old.write("memory/long line.md", "=" * 2**21)
    before = tree(old.home.state)
    files = contents((made := back_up(old)).path)
    notes = {
        f"agents/main/memory/{each.name}": each.read_bytes() for each in old.workspace.glob("memory/[!.]*")
    }
    assert {name: files[name] for name in files if "/" in name} == notes | {
        "agents/main/MEMORY.md": PEOPLE.encode()
    }
    assert not any(word in content for content in files.values() for word in (TOKEN.encode(), b"zeppelin"))
    assert (made.gaps, stat.S_IMODE(made.path.stat().st_mode), tree(old.home.state)) == ((), 0o600, before)


@pytest.mark.parametrize("folder", [".", "memory", "../shortcut", "linked", "../../agents/bob/workspace"])
def test_it_is_not_put_where_the_agent_could_read_it_or_lose_it(offline, folder):
    offline.workspace.with_name("shortcut").symlink_to(offline.workspace / "memory")
    (offline.workspace / "linked").symlink_to(offline.home.folder / "tmp")
    offline.home.configure(
        {"agents": {"entries": {"main": {"workspace": str(offline.workspace)}}}}
    ).add_agent("bob")
    with pytest.raises(Refused, match="the agent could read the backup"):
        back_up(offline, offline.workspace / folder / "backup.zip")
    assert not list(offline.home.folder.rglob("*.zip"))
    assert back_up(offline, offline.workspace / "../backup.zip").path.exists()


def test_it_warns_beforehand_of_a_secret_and_of_a_plugins_store(old):
    assert "password" not in " ".join(gathered(old).warnings)
    old.write("memory/wifi.md", "- The wifi password is Tr0ub4dor&3x\n")
    old.home.configure({"plugins": {"slots": {"memory": "memory-lancedb"}}})
    said = " ".join(gathered(old).warnings)
    assert (
        all(words in said for words in ("not encrypted", "memory/wifi.md", "LanceDB")) and "Tr0ub" not in said
    )


def test_the_command_takes_every_agent_and_tells_what_it_left_out(old, tmp_path):
    old.home.configure({"agents": {"list": [{"id": "main"}, {"id": "ben"}, {"id": "gone"}]}})
    write(old.home.state / "workspace-ben/MEMORY.md", "- Ben keeps bees.\n")
    said = memlight(old.home, "backup", tmp_path / "all.zip", code=1)
    assert "gone is not in the backup" in said and "not encrypted" in said
    assert contents(tmp_path / "all.zip")["agents/ben/MEMORY.md"] == b"- Ben keeps bees.\n"
    memlight(old.home, "backup", tmp_path / "one.zip", "--agent", "ben")
    assert not any("main" in name for name in contents(tmp_path / "one.zip"))
    assert "is not there" in memlight(old.home, "backup", tmp_path / "no/such.zip", code=3)


def test_a_file_that_is_no_backup_is_never_written_over(old, tmp_path):
    with pytest.raises(Refused, match="does not write over"):
        back_up(old, letter := write(tmp_path / "letter.zip", "Dear Ilse"))
    assert letter.read_text() == "Dear Ilse"


@pytest.mark.parametrize("fault", ["full", "garbled"])
def test_a_bad_backup_leaves_the_good_one(old, tmp_path, monkeypatch, fault):
    good = back_up(old, tmp_path / "b.zip").path.read_bytes()

    def failing(descriptor):
        if fault == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        maker.os.pwrite(descriptor, b"garbage", 60)

    monkeypatch.setattr(maker.os, "fsync", failing)
    with pytest.raises(Refused, match="No space left" if fault == "full" else "The new backup"):
        back_up(old, tmp_path / "b.zip")
    assert tree(tmp_path) == {"b.zip": good}


def test_a_wiped_memory_does_not_replace_the_backup_from_before(old, tmp_path):
    back_up(old, tmp_path / "b.zip")
    old.write("MEMORY.md", PEOPLE + "- Likes green tea.\n")
    assert back_up(old, tmp_path / "b.zip").notices == ()
    old.write(
        "MEMORY.md", "# Memory\n\n" + "- Something else entirely, and at least as long as before.\n" * 9
    )
    assert "kept as b (kept from" in back_up(old, tmp_path / "b.zip").notices[0]
    (kept,) = tmp_path.glob("b (kept*")
    assert b"green tea" in contents(kept)["agents/main/MEMORY.md"]


def test_weekly_backups_keep_the_last_few_and_the_last_before_a_wipe(old, tmp_path):
    write(tmp_path / "holiday.zip", "not ours")
    for week in range(14):
        old.write("MEMORY.md", f"{PEOPLE}- Week {week}.\n" if week < 5 else "# Memory\n")
        weekly(old, tmp_path, 7 * week)
    (kept,) = tmp_path.glob("*kept*")
    assert b"Week 4." in contents(kept)["agents/main/MEMORY.md"]
    assert len(list(tmp_path.iterdir())) == 4 + 2


def test_an_agent_that_is_out_of_reach_for_weeks_keeps_its_last_backup(old, tmp_path):
    old.home.configure({"agents": {"list": [{"id": "main"}, {"id": "ben"}]}})
    write(old.home.state / "workspace-ben/MEMORY.md", "- Ben keeps bees.\n")
    ben = LiveAgent(old.home, with_memory=False)
    ben.target = old.home.target("ben")
    for week in range(8):
        agents = (old, ben) if week < 2 else (old,)
        make_weekly(
            tmp_path, gathered(*agents), datetime(2027, 1, 1, 12).astimezone() + timedelta(weeks=week), Job()
        )
    assert [each.name for each in tmp_path.iterdir() if "agents/ben/MEMORY.md" in contents(each)] == [
        "Memlight weekly 2027-01-08.zip"
    ]


@pytest.mark.parametrize(
    ("whole", "last", "due", "overdue"),
    [
        (None, None, True, True),
        (6, 6, False, False),
        (7.5, 7.5, True, False),
        (9, 0.5, False, True),
        (-30, -30, True, False),
    ],
)
def test_when_the_weekly_backup_is_due(whole, last, due, overdue):
    now = datetime.now(UTC)
    schedule = BackupSchedule("/backups", *(days and now - timedelta(days) for days in (last, whole)))
    assert (schedule.is_due(now), schedule.is_overdue(now)) == (due, overdue)
    assert not BackupSchedule().is_due(now) and not BackupSchedule().is_overdue(now)


def _link(files):
    entry = ZipInfo("agents/main/memory/link.md")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return files | {entry: b"/etc/passwd"}


def _manifest(**fields):
    return lambda files: files | {MANIFEST: json.dumps(json.loads(files[MANIFEST]) | fields)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda files: files | {"agents/main/MEMORY.md": b"- Planted.\n"}, "has been changed"),
        (lambda files: files | {"agents/main/memory/new.md": b"- Planted.\n"}, "has been changed"),
        (lambda files: {name: files[name] for name in list(files)[1:]}, "has been changed"),
        (_manifest(made_at="2020-01-01T00:00:00Z"), "has been changed"),
        (_manifest(format=2), "newer Memlight"),
        (lambda files: files | {"agents/main/../../.bashrc": b"x"}, "leads out of its folder"),
        (lambda files: files | {"/etc/motd": b"x"}, "leads out of its folder"),
        (_link, "holds a link"),
        (lambda files: files | {"agents/main/memory/big.md": b"0" * 2**22}, "100 times its size"),
        (lambda files: {"holiday.jpg": b"x"}, "is no backup"),
    ],
)
def test_an_archive_that_is_not_as_made_is_refused_by_name(old, change, cause):
    rezipped(path := back_up(old).path, change)
    with pytest.raises(Refused, match=f"backup.zip .*{cause}"):
        verified(path, Job())


@pytest.mark.parametrize("limit", ["MOST_FILES", "LARGEST_BACKUP", "LARGEST_AGENT", "LARGEST_FILE"])
def test_an_archive_past_a_limit_is_refused(old, monkeypatch, limit):
    path = back_up(old).path
    monkeypatch.setattr(archive, limit, 10)
    with pytest.raises(Refused, match="beyond the limits"):
        verified(path, Job())


@given(st.data())
def test_damage_anywhere_is_refused_or_changes_no_word(tmp_path_factory, data):
    path = written_by_hand(tmp_path_factory.mktemp("damaged") / "b.zip", {"MEMORY.md": PEOPLE.encode()})
    whole = bytearray(path.read_bytes())
    at = data.draw(st.integers(0, 2000)) % len(whole)
    whole[at] ^= data.draw(st.integers(1, 255))
    path.write_bytes(whole[:at] if data.draw(st.booleans()) else whole)
    try:
        verified(path, Job())
    except Refused as refusal:
        assert "b.zip" in str(refusal)
    else:
        assert contents(path)["agents/main/MEMORY.md"] == PEOPLE.encode()


@given(st.text("ab./\\\0~ ", max_size=8))
def test_a_safe_name_stays_in_its_folder(tmp_path_factory, name):
    root = tmp_path_factory.getbasetemp().resolve()
    assert not is_safe_name(name) or root in (root / name).resolve().parents


def weekly(agent, folder, day):
    return make_weekly(folder, gathered(agent), datetime(2027, 1, 1, 12, tzinfo=UTC) + timedelta(day), Job())


def test_incomplete_backups_push_out_no_whole_one(old, tmp_path):
    write(old.home.folder / "vault/house.md", "The roofer is Ilse Brandt.\n")
    old.write("memory/people/anna.md", "- Plays the cello.\n")
    whole = [weekly(old, tmp_path, day).path for day in (0, 7, 14, 21)]
    (old.workspace / "memory/people").rename(old.home.folder / "people")
    (old.workspace / "memory/people").symlink_to(old.home.folder / "people")
    assert all("memory/people" in weekly(old, tmp_path, day).gaps[0] for day in range(28, 36))
    assert all(path.exists() for path in whole) and len(list(tmp_path.iterdir())) == 8
    assert back_up(old, whole[0]).notices


def test_the_newest_backup_outlives_those_that_a_wrong_clock_dated_later(old, tmp_path):
    for day in range(900, 905):
        weekly(old, tmp_path, day)
    assert weekly(old, tmp_path, 0).path.exists()


@pytest.mark.parametrize("gone", ["vault", ".openclaw/workspace/memory"])
def test_one_folder_does_not_hide_the_loss_of_another(old, gone):
    write(
        old.home.folder / "vault/house.md", "The roofer is Ilse Brandt.\n" * (1 if gone == "vault" else 900)
    )
    back_up(old.configure(memory={"search": {"extraPaths": ["~/vault"]}}))
    shutil.rmtree(old.home.folder / gone)
    made = back_up(old)
    assert made.notices and bool(made.gaps) is (gone == "vault")


def test_a_misplaced_note_is_in_it_too(old):
    write(old.home.state / "memory/2026-11-03.md", "The dinghy is red.\n")
    made = back_up(old)
    assert not made.gaps and "agents/main/memory/restored/memory/2026-11-03.md" in contents(made.path)
