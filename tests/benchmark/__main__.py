"""Prints each figure of docs/reference/figures.md."""

import os
import platform
import sys

from tests.benchmark.backups import backup
from tests.benchmark.chats import chats
from tests.benchmark.commands import check, growth, runtime, trace
from tests.benchmark.contention import contention
from tests.benchmark.machines import remote
from tests.benchmark.memory import changes, ledger, memory
from tests.benchmark.recall import questions, recall
from tests.benchmark.repairing import repair
from tests.benchmark.window import idle, launch, stall

PARTS = {
    part.__name__: part
    for part in (
        check,
        growth,
        runtime,
        repair,
        trace,
        chats,
        memory,
        changes,
        ledger,
        launch,
        stall,
        idle,
        contention,
        remote,
        backup,
    )
}
# These need a LoCoMo file, and run only when they are named.
ON_REQUEST = {"questions": questions, "recall": recall}

if __name__ == "__main__":
    if strangers := set(sys.argv[1:]) - {*PARTS, *ON_REQUEST}:
        sys.exit(
            f"There is no part {', '.join(sorted(strangers))}. There are: {', '.join(PARTS | ON_REQUEST)}."
        )
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    for name in sys.argv[1:] or PARTS:
        (PARTS | ON_REQUEST)[name]()
