import copy
import hashlib
import json
from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from memlight.desk.keyrings import KeyProblem
from memlight.desk.receipts import MAX_BYTES, ReceiptStatus, dumps, issue, read, summary, why_no_key
from memlight.model.catalogue import STATES
from memlight.model.findings import Anchor, OpaqueId, RecordFindings
from memlight.model.vocabulary import Layer, Light, Reason, Route, State
from tests.support import receipt_schema
from tests.support.diagnoses import START, diagnosis

KEY = bytes(range(32))
CUT = diagnosis(
    State.BOOTSTRAP_TRUNCATED,
    facts={"rawChars": 31000, "fits": False, "modifiedAt": START, "anchor": Anchor(OpaqueId(7), 3, 8)},
    unchecked=[Layer.DECISION],
    route=Route.GATEWAY,
    release=(2026, 9, 6),
    workspace=OpaqueId(42),
    records=(RecordFindings(OpaqueId(9), diagnosis().findings[2:3]),),
    snapshot=hashlib.sha256(b"private").digest(),
)
SIGNED = issue(CUT, KEY)
SCHEMA = json.loads(receipt_schema.PATH.read_text())

ids = st.builds(OpaqueId, st.integers(0, 2**63 - 1))
facts = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.sampled_from(Reason),
    st.datetimes(timezones=st.just(UTC)),
    ids,
    st.builds(Anchor, ids, st.integers(1), st.integers(1)),
)
keys = st.binary(min_size=32, max_size=32) | st.sampled_from(KeyProblem)


def status(receipt, key=KEY):
    return read(json.dumps(receipt).encode(), key).status


def test_a_receipt_names_the_first_failure_and_reads_back():
    assert (SIGNED["verdict"], SIGNED["firstFailedLayer"]) == ("BOOTSTRAP_TRUNCATED", "bootstrap")
    assert SIGNED["release"] == "2026.9.6"
    reading = read(dumps(SIGNED).encode(), KEY)
    assert (reading.status, reading.verdict, reading.checked_at) == (ReceiptStatus.INTACT, CUT.verdict, START)
    assert [(row.layer, row.light, row.state, row.reason) for row in reading.layers] == [
        (finding.layer, finding.light, finding.state, finding.reason) for finding in CUT.findings
    ]


def test_a_receipt_saved_in_format_1_still_verifies():
    """Never regenerate the fixture: users have receipts like it."""
    saved = Path(__file__).with_name("format-1.json").read_bytes()
    assert read(saved, KEY).status is ReceiptStatus.INTACT
    Draft202012Validator(SCHEMA).validate(json.loads(saved))


def test_the_published_schema_matches_the_vocabulary():
    Draft202012Validator.check_schema(SCHEMA)
    assert receipt_schema.build() == SCHEMA, "run: python -m tests.support.receipt_schema"
    assert not Draft202012Validator(SCHEMA).is_valid(SIGNED | {"signature": None})


@given(
    st.lists(st.sampled_from(list(STATES))), st.dictionaries(st.sampled_from(["a", "rawChars"]), facts), keys
)
def test_every_receipt_validates_and_reads_back(states, facts, key):
    receipt = issue(diagnosis(*states, facts=facts, snapshot=b"digest", records=CUT.records), key)
    Draft202012Validator(SCHEMA).validate(receipt)
    assert status(receipt, key) is (
        ReceiptStatus.INTACT if isinstance(key, bytes) else ReceiptStatus.UNSIGNED
    )


@given(st.binary(), keys)
def test_the_snapshot_digest_never_appears(text, key):
    digest = hashlib.sha256(text).digest()
    found = diagnosis(snapshot=digest)
    shared = dumps(issue(found, key)) + summary(found, "All is well")
    assert digest.hex()[:12] not in shared
    assert hashlib.sha256(digest).hexdigest()[:12] not in shared


@given(st.text() | st.binary() | st.builds(Path, st.text()) | st.lists(st.text()))
def test_text_cannot_enter_by_any_field(text):
    for found in (
        diagnosis(facts={"note": text}),
        diagnosis(facts={f"notes/{text}": 1}),
        diagnosis(facts={"anchor": Anchor(text, 1, 2)}),
        diagnosis(facts={"file": OpaqueId(text)}),
        diagnosis(workspace=text),
        diagnosis(route=text),
        diagnosis(tokens=text),
        diagnosis(release=(text,)),
    ):
        for share in (summary, lambda found: issue(found, KEY)):
            with pytest.raises((TypeError, ValueError)):
                share(found)


def tamperings(value):
    """Every way to change, drop or add one thing."""
    yield from (
        other for other in (None, True, 0, 1, 1.0, "", "x", "\ud800", [], {}) if repr(other) != repr(value)
    )
    if isinstance(value, dict):
        yield value | {"added": 1}
    if isinstance(value, dict | list):
        for name in value if isinstance(value, dict) else range(len(value)):
            without = copy.copy(value)
            del without[name]
            yield without
            for other in tamperings(value[name]):
                changed = copy.copy(value)
                changed[name] = other
                yield changed


def test_no_change_to_any_field_is_intact():
    statuses = [status(changed) for changed in tamperings(SIGNED)]
    assert len(statuses) > 500
    assert set(statuses) == {ReceiptStatus.ALTERED, ReceiptStatus.NOT_A_RECEIPT}


def test_a_repeated_name_is_not_intact():
    assert read(b'{"verdict": "VERIFIED",' + dumps(SIGNED).encode()[1:], KEY).status is ReceiptStatus.ALTERED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_saving_it_another_way_does_no_harm(encoding):
    text = json.dumps(SIGNED, indent="\t", sort_keys=True).replace("\n", "\r\n")
    assert read(text.encode(encoding), KEY).status is ReceiptStatus.INTACT


def test_a_missing_or_other_key_is_told_from_a_change():
    assert status(SIGNED, bytes(32)) is status(SIGNED, KeyProblem.NO_KEY) is ReceiptStatus.OTHER_KEY
    reading = read(dumps(SIGNED).encode(), KeyProblem.LOCKED)
    assert reading.status is ReceiptStatus.KEY_UNAVAILABLE
    assert "locked" in reading.sentence
    assert reading.layers[4].light is Light.FAIL
    assert len({why_no_key(problem) for problem in KeyProblem}) == len(KeyProblem)


def test_an_unsigned_receipt_says_why_and_has_no_fingerprint():
    receipt = issue(CUT, KeyProblem.LOCKED)
    assert (receipt["signature"], receipt["unsigned"]) == (None, "keyring_locked")
    assert set(SIGNED) - set(receipt) == {"keyId", "snapshotFingerprint"}


def test_what_is_not_a_receipt_is_called_so():
    padded = dumps(SIGNED).encode() + b" " * MAX_BYTES
    for data in (b"", b"[]", b"[" * 100_000, b"9" * 5000, b"\xff\xfe\x00", b'{"format": 1}', padded):
        assert read(data, KEY).status is ReceiptStatus.NOT_A_RECEIPT
    assert read(b'{"format": "A4", "layers": "abc"}', KEY).status is ReceiptStatus.NOT_A_RECEIPT
    assert "newer" in read(json.dumps(SIGNED | {"format": 2}).encode(), KEY).sentence


def test_the_summary_reads_without_the_app():
    text = summary(CUT, "Part of MEMORY.md never reaches the agent")
    assert "5. Startup: Problem (BOOTSTRAP_TRUNCATED, observed)" in text
    for part in ("rawChars=31000", "2026.9.6", "Not checked yet.", "0000000000000007:3-8", "write OK"):
        assert part in text
