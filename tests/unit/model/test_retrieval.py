import pytest
from msgspec.structs import replace

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.check.layers.search import retrieval
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from tests.support.recipes import DECISION

RECORD = SearchSubject(
    id=DECISION.id, query=DECISION.id, path="MEMORY.md", first_line=10, last_line=14, decision=DECISION
)
OWN = Hit("MEMORY.md", 10, 15, "memory", "- Decision decision-7f3b")
UNRELATED = Hit("memory/ferry.md", 1, 2, "memory", "The ferry leaves at noon.")


@pytest.mark.parametrize(
    ("hits", "state"),
    [
        ([OWN], "OK"),
        ([UNRELATED, OWN], "OK"),
        ([OWN, Hit("memory/2026-01-05.md", 1, 1, "memory", "decision-7f3b: go")], "OK"),
        ([Hit("memory/a.md", 1, 1, "memory", "The publisher sends the catalogues."), OWN], "OK"),
        ([], "RETRIEVAL_MISS"),
        ([UNRELATED], "RETRIEVAL_MISS"),
        ([Hit("memory/2026-01-05.md", 1, 1, "memory", "DECISION-7F3B: go"), OWN], "WRONG_ANCHOR"),
        ([Hit("memory/plans.md", 1, 1, "memory", "We publish the catalogue today."), OWN], "WRONG_ANCHOR"),
        ([Hit("sessions/a.jsonl", 1, 1, "sessions", "Shall we?"), OWN], "WRONG_ANCHOR"),
        ([Hit("MEMORY.md", 40, 41, "memory", "See decision-7f3b.")], "WRONG_ANCHOR"),
        ([Hit("MEMORY.md", 10, 15, "sessions", "decision-7f3b")], "WRONG_ANCHOR"),
    ],
)
def test_a_hit_counts_only_with_the_right_source_file_and_lines(hits, state):
    assert retrieval(RECORD, SearchResults(tuple(hits), keyword_only=False)) == state


@pytest.mark.parametrize(
    ("forbidden", "note", "state"),
    [
        ("发布春季目录", "我们今天就发布春季目录。", "WRONG_ANCHOR"),
        ("发布春季目录", "目前春节的布料由季先生发货。", "OK"),
        ("카탈로그 발행", "오늘 카탈로그를 발행합니다.", "WRONG_ANCHOR"),
        ("Publier le résumé", "On va publier le resume.", "WRONG_ANCHOR"),
    ],
)
def test_a_note_on_the_same_matter_is_noticed_in_any_script(forbidden, note, state):
    record = replace(RECORD, decision=replace(DECISION, forbidden=forbidden))
    hits = (Hit("memory/plans.md", 1, 1, "memory", note), OWN)
    assert retrieval(record, SearchResults(hits, keyword_only=False)) == state
