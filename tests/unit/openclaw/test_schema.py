"""Which changes a gateway's schema alone can accept."""

import pytest

from memlight.engine.openclaw.runtime.schema import is_surely_accepted

COUNT = {"type": "integer", "exclusiveMinimum": 0, "maximum": 100, "title": "Limit"}
OLD = {"agents": {"defaults": {"workspace": "a"}}}


@pytest.mark.parametrize(
    ("agents", "schema", "accepted"),
    [
        ({"defaults": {"workspace": "a", "bootstrapMaxChars": 100}}, COUNT, True),
        ({"defaults": {"workspace": "a", "bootstrapMaxChars": 101}}, COUNT, False),
        ({"defaults": {"workspace": "a", "bootstrapMaxChars": 0}}, COUNT, False),
        ({"defaults": {"workspace": "a", "bootstrapMaxChars": True}}, COUNT, False),
        ({"defaults": {"workspace": "a", "bootstrapMaxChars": 5}}, COUNT | {"multipleOf": 2}, False),
        ({"defaults": {"workspace": "a", "bootstrapMaxChars": 5}}, None, False),
        ({"defaults": {"workspace": "b", "bootstrapMaxChars": 5}}, COUNT, False),
        ({"defaults": {"workspace": "a"}, "entries": {"new": {"bootstrapMaxChars": 5}}}, COUNT, False),
    ],
)
def test_only_a_lone_number_within_its_bounds(agents, schema, accepted):
    assert is_surely_accepted(OLD, {"agents": agents}, lambda path: {"schema": schema}) is accepted
