from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from memlight.api import wire
from memlight.api.checks import Check
from memlight.api.memory import FileText, ReadMemory
from memlight.desk import receipts
from memlight.desk.keyrings import KeyProblem
from memlight.model.evidence import Injection
from memlight.model.findings import Anchor, OpaqueId
from memlight.model.target import Target
from memlight.model.vocabulary import Reason
from tests.support.client import over_the_wire
from tests.support.diagnoses import diagnosis
from tests.support.window import values

ANY_TEXT = st.text(st.characters() | st.sampled_from("\n\r\0\udce9\ud83d\ude00\u2028"))
CHECK = Check(Target(Path("/state"), "main"))


@given(ANY_TEXT, ANY_TEXT)
def test_any_name_and_any_text_arrive_as_they_were_sent_in_one_line(name, text):
    request = ReadMemory(Target(Path("/", name), name), name)
    reply = FileText(name, text, (), "", True)
    assert over_the_wire(request, reply) == reply
    assert wire.encode(wire.Replied(1, text)).count(b"\n") == 1


def test_every_kind_of_fact_gives_the_same_receipt_on_the_other_side():
    facts = {
        "none": None,
        "yes": True,
        "count": 1,
        "status": Injection.TRUNCATED,
        "unavailable": Reason.PROVIDER_DOWN,
        "modifiedAt": datetime.now(UTC),
        "file": OpaqueId(2**62),
        "anchor": Anchor(OpaqueId(7), 3, 4),
    }
    sent = diagnosis(facts=facts, snapshot=b"\xff\0", release=(2026, 9, 6))
    arrived = over_the_wire(CHECK, structs.replace(values.report(), diagnosis=sent)).diagnosis
    assert arrived == sent
    issued = (receipts.dumps(receipts.issue(each, KeyProblem.NO_KEY)) for each in (sent, arrived))
    assert len(set(issued)) == 1


@pytest.mark.parametrize("fact", ["the owner's words", 1.5, [], {"text": "words"}])
def test_nothing_else_passes_for_a_fact(fact):
    with pytest.raises(wire.ProtocolError):
        over_the_wire(CHECK, structs.replace(values.report(), diagnosis=diagnosis(facts={"a": fact})))


@given(
    st.binary()
    | st.sampled_from(
        [b"[" * 100_000, b"1" * 10_000, b'{"type":"\\ud800"}', b'{"type":"Touched","target":[]}']
    )
)
def test_garbage_is_one_kind_of_error(line):
    with pytest.raises(wire.ProtocolError):
        wire.decode(line, wire.FromEngine)
