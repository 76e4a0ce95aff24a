import sqlite3
from contextlib import closing
from datetime import date

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from memlight.engine.records.markdown import (
    RecordStatus,
    diff,
    locate,
    make_id,
    mark_superseded,
    render,
    validate,
)
from memlight.engine.records.parser import find_decisions
from memlight.model.records import Decision, RecordState, Tracked

DECISION = Decision(
    id="decision-7f3b",
    owner="Ops",
    forbidden="Deploy",
    condition="A-42 is approved",
    expires=date(2027, 3, 31),
)
RECORD = """\
- Decision decision-7f3b
  - Owner: Ops
  - State: active
  - Unlock condition: A-42 is approved
  - Expires: 2027-03-31
  - Forbidden action: Deploy
"""
TRACKED = Tracked(id=DECISION.id, path="MEMORY.md", text=RECORD, decision=DECISION)
EDITED = RECORD.replace("A-42", "A-43")
PASSAGE = Tracked(id="passage-1", path="MEMORY.md", text="- The boat is at pier nine.\n- Its budget is 100\n")

hostile = st.lists(
    st.one_of(
        st.sampled_from(
            [*"*_`\\[]<>#~|:;!&\n\r \xa0\u2028", "**", "```", "<!--", "&amp;", "- Owner: x", RECORD]
        ),
        st.text(max_size=4),
    ),
    min_size=1,
    max_size=6,
).map("".join)


def test_the_written_form():
    assert render(DECISION) == RECORD
    assert make_id(b"\x7f\x3b") == DECISION.id


@settings(max_examples=300)
@given(hostile, hostile, hostile, st.none() | st.dates(date(1900, 1, 1)), st.sampled_from(RecordState))
@example("<!-- project: x -->", "rm *.log a_b _c_", "`x` **y**", None, RecordState.ACTIVE)
def test_any_text_reads_back_and_stays_text(owner, forbidden, condition, expires, state):
    typed = replace(
        DECISION, owner=owner, forbidden=forbidden, condition=condition, expires=expires, state=state
    )
    assume(validate(typed) is None)
    owner, forbidden, condition = (" ".join(value.split()) for value in (owner, forbidden, condition))
    text = render(typed)
    (found,) = find_decisions(f"# Memory\n- before\n{text}- after\n")
    assert found.readings == (replace(typed, owner=owner, forbidden=forbidden, condition=condition or None),)
    assert (found.first_line, found.text) == (3, text)
    assert "<!--" not in text
    shown = [token.children for token in MarkdownIt().parse(text) if token.children]
    assert {child.type for children in shown for child in children} == {"text"}
    assert shown[1][0].content == f"Owner: {owner}"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"owner": " "}, "who decided"),
        ({"forbidden": ""}, "must not do"),
        ({"condition": "None"}, "leave that empty"),
        ({"id": "my id"}, "An id"),
        ({"owner": "x" * 401}, "400"),
        ({"owner": "a\0b"}, "control character"),
        ({"expires": date(27, 1, 1)}, "year"),
    ],
)
def test_validation_names_the_cause(change, complaint):
    assert complaint in validate(replace(DECISION, **change))


@pytest.mark.parametrize(
    "text",
    [
        *(RECORD.replace("- ", bullet) for bullet in ("* ", "+ ", "• ", "1. ", "- [ ] ", "")),
        RECORD.replace("  - ", "").replace("- Decision", "## Decision:"),
        RECORD.replace("  - ", "\n- ").replace("- Decision", "###"),
        RECORD.replace("  - ", "- "),
        RECORD.replace("  ", "\t"),
        RECORD.replace("  - ", "  - **").replace(": ", ":** "),
        RECORD.replace("  - ", "  - __").replace(": ", "__: "),
        RECORD.replace("decision-7f3b", "`decision-7f3b`").replace("A-42", "**A-42**"),
        RECORD.replace("Decision decision-7f3b", "**DECISION DECISION‑7F3B** – the freeze"),
        RECORD.replace("Owner", "OWNER").replace("active", "Active"),
        RECORD.replace("State", "Status")
        .replace("Expires", "Valid until")
        .replace("Unlock condition", "unlock_when"),
        RECORD.replace(": ", "："),
        RECORD.replace("  - Owner: Ops", "\x1b[32m  - Owner: Ops\x1b[0m\0"),
        RECORD.replace(" ", "\xa0"),
        "\ufeff" + RECORD.replace("\n", "\r\n"),
        RECORD.replace("2027-03-31", "31st March 2027").rstrip(),
        RECORD.replace("A-42 is", "A-42\n    is"),
        RECORD.replace("  - State: active\n", "  - Why: the audit\n"),
        RECORD.replace("action: ", "action:\n    - "),
        RECORD.replace("\n  - ", "; "),
        RECORD.replace("- ", "• ").replace("action: ", "action:\n    • "),
        RECORD.replace("  - ", "  ").replace("A-42 is", "A-42\n    is"),
        RECORD.replace("  - ", "").replace("- Decision decision-7f3b", "decision-7f3b\n===\nAgreed in May"),
        RECORD.replace("  - State", "  -\n  - State"),
        RECORD.replace("7f3b\n", "7f3b\n---\n"),
        RECORD.replace("Owner", "Ｏｗｎｅｒ"),
        "".join(f"    {line}\n" for line in RECORD.splitlines()),
        "".join(f"> {line}\n" for line in RECORD.splitlines()),
        "Forbidden: Deploy\nExpiry: 3/31/2027\nID: decision-7f3b\nCondition: A-42 is approved\nOwner: Ops\n",
    ],
)
def test_records_as_people_type_them(text):
    (found,) = find_decisions(text)
    assert found.readings == (DECISION,)
    assert found.text == text.removeprefix("\ufeff")


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{RECORD}```\n",
        f"\x1b[2m```\x1b[0m\n{RECORD}```\n",
        f"~~~~md\n~~~\n{RECORD}",
        "- We talked about decision-7f3b today.\n  - Owner: Ops\n",
        "- decision-7f3b: still stands\n- Lunch at noon\n",
        "## Decision-making\n- Owner: Ops\n",
    ],
)
def test_code_and_mentions_are_no_records(text):
    assert find_decisions(text) == ()


@pytest.mark.parametrize("after", ["---\nExpires: 2030-01-01\n", "\nLease: Köln\n===\nExpires: 2030-01-01\n"])
def test_a_rule_or_an_underlined_heading_ends_a_record(after):
    record = "## decision-7f3b\n\nOwner: Ops\n\nForbidden: Deploy\n"
    (found,) = find_decisions(record + after)
    assert (found.text, found.readings) == (record, (replace(DECISION, condition=None, expires=None),))


def test_a_field_that_is_wrapped_in_mid_sentence_is_read_whole():
    action = "Send the spring catalogue to the printer in Leipzig or to the\nbinder in Halle"
    (found,) = find_decisions(f"## decision-7f3b\nOwner: Mei\nForbidden: {action}\nLunch is at noon\n")
    assert found.readings[0].forbidden == action.replace("\n", " ")


def test_neighbours_are_not_swallowed():
    second = RECORD.replace("7f3b", "0001").replace("  - Expires: 2027-03-31\n", "")
    one, two = find_decisions(f"{RECORD}{second}- Expires: 2030-01-01\n")
    assert (one.first_line, one.last_line, two.first_line, two.last_line) == (1, 6, 7, 11)
    assert two.readings[0].expires is None


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("  - Owner: Ops\n", "", "no owner"),
        ("2027-03-31", "next spring", "next spring"),
        ("active", "maybe", "maybe"),
        ("State: active", "Owner: Sales", "twice"),
    ],
)
def test_an_incomplete_record_says_what_is_wrong(old, new, problem):
    (found,) = find_decisions(RECORD.replace(old, new))
    assert found.readings == ()
    assert problem in found.problem


def test_either_reading_of_an_ambiguous_date_can_be_tracked():
    text = RECORD.replace("2027-03-31", "03/04/2027")
    readings = find_decisions(text)[0].readings
    assert [reading.expires for reading in readings] == [date(2027, 4, 3), date(2027, 3, 4)]
    for reading in readings:
        assert locate(replace(TRACKED, decision=reading), {"MEMORY.md": text}).status is RecordStatus.intact


@pytest.mark.parametrize(
    ("files", "status", "path"),
    [
        ({"MEMORY.md": RECORD.replace("- ", "* ").replace("\n", "\r\n")}, "intact", "MEMORY.md"),
        ({"MEMORY.md": "see decision-7f3b", "memory/a.md": RECORD}, "intact", "memory/a.md"),
        ({"MEMORY.md": EDITED, "memory/a.md": RECORD}, "changed", "MEMORY.md"),
        ({"memory/2026-01-02.md": RECORD, "memory/z.md": RECORD}, "intact", "memory/z.md"),
        ({"A.md": EDITED, "MEMORY.md": EDITED}, "changed", "MEMORY.md"),
        ({"MEMORY.md": "", "memory/2026-01-02.md": EDITED}, "changed", "memory/2026-01-02.md"),
        ({"MEMORY.md": RECORD + "    - except on Fridays\n"}, "changed", "MEMORY.md"),
        ({"MEMORY.md": RECORD.replace("  - Owner: Ops\n", "")}, "changed", "MEMORY.md"),
        ({"MEMORY.md": RECORD.replace("7f3b", "7f3b0")}, "missing", "MEMORY.md"),
    ],
)
def test_locating_a_decision(files, status, path):
    found = locate(TRACKED, files)
    assert (found.status, found.path) == (status, path)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("memory/a.md", "x\ry\r\n" + PASSAGE.text.replace("\n", "\r\n"), ("intact", 2, 3)),
        ("MEMORY.md", "# M\n" + PASSAGE.text.replace("100", "1000") + "- Tea\n", ("changed", 2, 3)),
        ("MEMORY.md", "# M\n\n" + PASSAGE.text.replace("nine", "four"), ("changed", 3, 4)),
        ("MEMORY.md", "# M\n- Prefers green tea.\n", ("missing", 0, 0)),
        ("memory/a.md", PASSAGE.text.replace("nine", "four"), ("missing", 0, 0)),
    ],
)
def test_locating_a_passage(path, text, expected):
    found = locate(PASSAGE, {path: text})
    assert (found.status, found.first_line, found.last_line) == expected


@pytest.mark.parametrize("tracked", [TRACKED, PASSAGE])
def test_each_file_is_read_once(tracked):
    reads = []

    class Counting(dict):
        def items(self):
            return ((path, self[path]) for path in self)

        def __getitem__(self, path):
            reads.append(path)
            return super().__getitem__(path)

    locate(tracked, Counting({"MEMORY.md": "x", "memory/a.md": "y"}))
    assert reads == ["MEMORY.md", "memory/a.md"]


def test_curled_quotes_and_decomposed_accents_change_nothing():
    tracked = replace(TRACKED, decision=replace(DECISION, owner="The café's team"))
    assert (
        locate(tracked, {"MEMORY.md": RECORD.replace("Ops", "The cafe\u0301’s team")}).status
        is RecordStatus.intact
    )


def test_diff_shows_changed_lines_only():
    changes = [line for line in diff(RECORD, EDITED.replace("\n", "\r\n")).splitlines() if line[0] in "+-"]
    assert changes == ["-  - Unlock condition: A-42 is approved", "+  - Unlock condition: A-43 is approved"]
    assert diff(RECORD, RECORD) == ""


@pytest.mark.parametrize("tokenizer", ["unicode61", "trigram"])
def test_a_superseded_copy_no_longer_answers_for_the_id(tokenizer):
    old = f"{RECORD}See DECISION-7F3B.\n"
    marked = mark_superseded(old, DECISION.id)
    assert find_decisions(marked) == ()
    assert marked.count("superseded") == 2
    assert marked.split("\n")[1:6] == old.split("\n")[1:6]
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(f"create virtual table notes using fts5(text, tokenize={tokenizer})")
        index.executemany("insert into notes values (?)", [(old,), (marked,)])
        assert index.execute("select text from notes where notes match '\"7f3b\"'").fetchall() == [(old,)]


def test_superseding_leaves_longer_ids_alone():
    assert mark_superseded("decision-7f3b0 decision-7f3b-2", DECISION.id) == "decision-7f3b0 decision-7f3b-2"
