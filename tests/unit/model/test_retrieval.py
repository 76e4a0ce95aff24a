import pytest

from memlight.engine.check.layers.search import retrieval
from memlight.engine.check.observations import Subject
from memlight.engine.openclaw.runtime.answers import Found, Hit
from tests.support.recipes import DECISION

RECORD = Subject(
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
    assert retrieval(RECORD, Found(tuple(hits), keyword_only=False)) == state
