"""The Memory view and the review on years of notes, and what keeping versions costs a check."""

from tests.benchmark.rig import run, side_by_side, write_notes
from tests.benchmark.window import from_inside
from tests.support import on_disk, recipes
from tests.support.dreams import promotion
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent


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
        habits = agent.services.store.agent(agent.target).habits

        def check(versions):
            def seconds():
                habits.set(keep_versions=versions, versions_chosen=True)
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
            f"{notes:,} notes and a file of {size:.1f} MB: check {on:.3f} s with versions"
            f" ({first:.2f} s the first time), {off:.3f} s without;"
            f" review {review:.2f} s, {review / on:.1f} checks",
            flush=True,
        )
        print(f"longest stall in ms, Memory view: {from_inside(home, 'memory')}", flush=True)
