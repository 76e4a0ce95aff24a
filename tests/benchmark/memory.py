"""The Memory view and the review on years of notes, and what the ledger costs."""

from memlight.api.changes import CountChanges
from memlight.model.vocabulary import Depth, State
from tests.benchmark.rig import run, side_by_side, write_notes
from tests.benchmark.window import from_inside
from tests.support import recipes
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.memories import facts
from tests.support.openclaw import on_disk
from tests.support.openclaw.dreams import promotion


def memory(notes=3650, rounds=5):
    """The index is written without OpenClaw, which none of this starts."""
    with durable_folder() as folder:
        on_disk.npm_install(folder)
        agent = LiveAgent(home := Home(folder))
        write_notes(agent.workspace, notes)
        # A key, so that the scanner's rules have to be loaded.
        clutter = (
            promotion("2026-11-01", "user: ok thanks") + "- Key: sk-" + "or-v1-0123456789abcdef0123456789\n"
        )
        agent.write("MEMORY.md", recipes.long_memory(790) + clutter)
        on_disk.index(agent)
        switches = agent.services.store.agent(agent.target).switches

        def check(versions):
            def seconds():
                switches.set(keep_versions=versions, versions_chosen=True)
                return run(home, "memlight", "check", code=2)[0]  # the file is cut

            return seconds

        first = check(versions=True)()
        off, on, review = side_by_side(
            check(versions=False),
            check(versions=True),
            lambda: run(home, "memlight", "review", code=1)[0],
            rounds=rounds,
        )
        size = agent.memory.stat().st_size / 1e6
        print(
            f"{notes:,} notes and a file of {size:.1f} MB: check {on:.3f} s with the ledger"
            f" ({first:.2f} s the first time), {off:.3f} s without;"
            f" review {review:.2f} s, {review / on:.1f} checks",
            flush=True,
        )
        print(f"longest stall in ms, Memory view: {from_inside(home, 'memory')}", flush=True)


def changes():
    """Ten thousand changes beside 3,650 notes. No trust record is at stake, and OpenClaw is not started."""
    with durable_folder() as folder:
        agent = LiveAgent(home := Home(folder))
        write_notes(agent.workspace, 3650)
        on_disk.index(agent).check(Depth.FILES)
        for number in range(100):
            agent.write(f"memory/topic-{number}.md", "".join(facts(100, seed=number)))
        agent.check(Depth.FILES)
        count = agent.ask(CountChanges(agent.target)).count
        print(f"{count:,} changes, in ms: {from_inside(home, 'changes')}", flush=True)


def ledger():
    """A one-line edit of a 1 MB note, and then a wipe of MEMORY.md beside 90 MB of notes."""
    with durable_folder() as folder:
        agent = LiveAgent(home := Home(folder))
        lines = facts(13_500)
        size = agent.write("memory/log.md", "".join(lines)).stat().st_size
        agent.write("MEMORY.md", "".join(facts(40, seed=1)))

        def check(code):
            seconds, peak = run(home, "memlight", "check", code=code)
            files = agent.services.store.data_dir.rglob("*")
            return seconds, peak, sum(path.stat().st_size for path in files if path.is_file())

        before = check(2)[2]
        agent.write("memory/log.md", "".join([*lines[:900], "- The van is sold.\n", *lines[901:]]))
        seconds, _peak, after = check(2)
        print(
            f"one line of {size / 1e6:.1f} MB: {(after - before) / 1000:.0f} KB more, {seconds:.1f} s",
            flush=True,
        )
        memory = agent.memory.read_text()
        write_notes(agent.workspace, 30_000)
        agent.write("MEMORY.md", memory)
        first, peak, stored = check(2)
        agent.write("MEMORY.md", "")
        wipe, wipe_peak, _stored = check(2)
        assert agent.check(Depth.FILES).diagnosis.verdict is State.MEMORY_LOST
        print(
            f"30,000 new notes: {first:.1f} s, {peak:.0f} MB, {stored / 1e6:.0f} MB stored;"
            f" a wipe beside them: {wipe:.1f} s, {wipe_peak:.0f} MB",
            flush=True,
        )
