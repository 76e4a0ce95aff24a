"""`memlight backup` against zipping the same notes, here and over ssh, and the restore of them."""

import shutil
import time
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

from memlight.api.wire import MAX_LINE_BYTES
from tests.benchmark.rig import run, side_by_side, write_notes
from tests.support.backups import fresh, restore
from tests.support.homes import Home, durable_folder
from tests.support.machines.remote import HOST, Server


def _zipping(home):
    def once():
        start = time.perf_counter()
        with ZipFile(home.folder / "plain.zip", "w", ZIP_DEFLATED) as archive:
            for path in home.workspace.rglob("*.md"):
                archive.write(path, path.relative_to(home.workspace))
        return time.perf_counter() - start

    return once


def _backing_up(home, peaks):
    def once():
        (home.folder / "backup.zip").unlink(missing_ok=True)
        seconds, megabytes = run(home, "memlight", "backup", home.folder / "backup.zip")
        peaks.append(megabytes)
        return seconds

    return once


def backup():
    with durable_folder() as folder, closing(Server(folder / "ssh", folder / "home")) as server:
        home, times = Home(server.home), []
        for count in (3650, 36_500):
            write_notes(home.workspace, count)
            ours, plain = side_by_side(
                _backing_up(home, peaks := []), _zipping(home), rounds=3 if count < 9999 else 1
            )
            times.append(ours)
            print(
                f"backup, {count:,} notes: {ours:.2f} s against {plain:.2f} s, "
                f"{ours / plain:.1f}x, {max(peaks):.0f} MB",
                flush=True,
            )
            shutil.copy(home.folder / "backup.zip", folder / f"{count}.zip")
        print(f"ten times the notes take {times[1] / times[0]:.1f} times as long", flush=True)
        start = time.perf_counter()
        done = server.start().memlight("backup", folder / "far.zip", "--host", HOST)
        assert done.returncode == 0, done.stderr
        with ZipFile(folder / "far.zip") as archive:
            size = sum(each.file_size for each in archive.infolist())
        print(
            f"over ssh: {size / MAX_LINE_BYTES:.1f} times the largest message, "
            f"{time.perf_counter() - start:.0f} s",
            flush=True,
        )
        start = time.perf_counter()
        restore(fresh(folder / "new"), folder / "3650.zip", many=frozenset(["new-notes", "file=MEMORY.md"]))
        print(f"restore, 3,650 notes, without indexing: {time.perf_counter() - start:.0f} s")
