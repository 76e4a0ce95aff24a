"""Where a trace looks, and how much it takes on."""

import os
import tracemalloc

import pytest

from memlight.api.checks import Check
from memlight.api.traces import FindPassages, TraceWords
from memlight.engine.trace import finder as module
from memlight.engine.trace.finder import Finder
from tests.support.client import LocalClient
from tests.support.homes import write

FACT = "The roofer is called on Tuesdays.\n"


def finder(agent):
    return Finder(agent.services, agent.target)


def paths(agent):
    return [match.path for match in finder(agent).matches("roofer")]


def test_any_text_file_of_the_workspace_is_searched_after_the_notes(offline):
    names = ["memory/house.md", "TODO.txt", "long-term/people.md", "a/b/c/deep.markdown"]
    for name in names:
        offline.write(name, FACT)
    assert paths(offline) == names


def test_hidden_folders_packages_links_and_other_agents_are_not(offline):
    for name in (".git/notes.md", "app/node_modules/x/README.md", "app/main.py", "team/other/MEMORY.md"):
        offline.write(name, FACT)
    (offline.workspace / "outside").symlink_to(write(offline.home.folder / "vault/a.md", FACT).parent)
    os.mkfifo(offline.workspace / "app/pipe.md")
    offline.home.add_agent("other", workspace=str(offline.workspace / "team/other"))
    offline.configure(workspace=str(offline.workspace))
    assert paths(offline) == []


def test_a_new_file_far_down_makes_it_out_of_date(offline):
    offline.write("long-term/people/a.md", "A.\n")
    earlier = finder(offline)
    assert earlier.is_current()
    write(offline.workspace / "long-term/people/b.md", FACT)
    assert not earlier.is_current()


@pytest.mark.parametrize(
    ("limit", "value", "passed_over"),
    [
        ("MOST_FURTHER_NAMES", 1, "far/down/"),
        ("MOST_FURTHER_BYTES", 50, "far/down/b.md"),
        ("LARGEST_FURTHER_FILE", 50, "far/down/b.md"),
    ],
)
def test_what_lies_beyond_a_limit_is_named(offline, monkeypatch, limit, value, passed_over):
    offline.write("far/a.md", FACT)
    offline.write("far/down/b.md", FACT * 2)
    monkeypatch.setattr(module, limit, value)
    assert paths(offline) == ["far/a.md"]
    assert finder(offline).passed_over == [passed_over]


@pytest.mark.parametrize(
    ("filler", "words"), [("lorem ipsum ", "roofer tuesdays"), ("déjà vu ", "rofer tuesdays")]
)
def test_a_hit_in_a_huge_line_gives_its_surroundings_in_modest_memory(offline, filler, words):
    half = filler * 200_000
    size = offline.write("memory/dump.md", half + FACT.strip() + " " + half).stat().st_size
    tracemalloc.start()
    try:
        (match,) = finder(offline).matches(words)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (match.path, match.start_line, match.end_line) == ("memory/dump.md", 1, 1)
    assert FACT.strip() in match.text
    assert len(match.text) < 1000 and match.text[0] == match.text[-1] == "…"
    assert peak < 6 * size


def test_a_trace_reads_a_note_once(offline, monkeypatch):
    client = LocalClient(offline.services)
    write(offline.workspace / "memory/boats.md", "The dinghy is red.\n")
    note = write(offline.workspace / "memory/house.md", "The roof is green.\n")
    client.ask(Check(offline.target))
    opened, really_open = [], os.open
    monkeypatch.setattr(
        os, "open", lambda path, *more, **named: opened.append(str(path)) or really_open(path, *more, **named)
    )
    for words in ("dinghy", "zeppelin"):
        client.ask(FindPassages(offline.target, words))
        client.ask(TraceWords(offline.target, words))
    assert opened.count(str(note)) == 1
