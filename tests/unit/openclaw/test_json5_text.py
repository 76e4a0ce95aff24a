import copy
import json
import re

import pyjson5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.engine.openclaw.config.json5_text import remove_value, set_value

KEYS = st.sampled_from(["a", "b", "$c", "two words", "é", "x/y"])
VALUES = st.recursive(
    st.integers(-9, 9) | st.booleans() | st.text("a'\"\\/*,:{}]\n😀", max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
GAPS = ("", "", " ", "\n  ", "\r\n\t", " /* note, } */ ", " // note's \"]\n", "\ufeff")


def written(value, random):
    def gap():
        return random.choice(GAPS)

    def key(name):
        return random.choice([json.dumps(name), f"'{name}'", *[name] * name.strip("$").isidentifier()])

    if isinstance(value, dict):
        ends, parts = "{}", [f"{key(k)}{gap()}:{gap()}{written(v, random)}" for k, v in value.items()]
    elif isinstance(value, list):
        ends, parts = "[]", [written(item, random) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False)
    trailing = random.choice(["", ","]) if parts else ""
    return ends[0] + ",".join(gap() + part + gap() for part in parts) + trailing + gap() + ends[1]


def containers(value, keys=()):
    if isinstance(value, dict | list):
        yield keys, value
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from containers(value[key], (*keys, key))


def is_subsequence(short, long):
    rest = iter(long)
    return all(letter in rest for letter in short)


@settings(max_examples=150)
@given(st.dictionaries(KEYS, VALUES, max_size=4), VALUES, st.randoms(use_true_random=False))
def test_an_edit_changes_one_value_and_an_addition_keeps_every_byte(document, value, random):
    text, expected = written(document, random), copy.deepcopy(document)
    keys, holder = random.choice(list(containers(expected)))
    if isinstance(holder, dict):
        key = random.choice([*holder, "new"])
        adding, holder[key] = key == "new", value
    else:
        key = random.randrange(len(holder) + 1)
        adding, holder[key : key + 1] = key == len(holder), [value]
    edited = set_value(text, (*keys, key), value)
    assert pyjson5.decode(edited) == expected
    assert not adding or is_subsequence(text, edited)

    del holder[key]
    removed = remove_value(edited, (*keys, key))
    assert pyjson5.decode(removed) == expected
    assert not adding or removed.count("note") == text.count("note")


@given(st.dictionaries(KEYS, VALUES, min_size=1), st.sampled_from([None, 2]), st.sampled_from(["\n", "\r\n"]))
def test_strict_json_stays_strict_and_keeps_its_line_ends(document, indent, line_end):
    text = json.dumps(document, indent=indent).replace("\n", line_end)
    added = set_value(text, ("new", "deep"), 1)
    assert json.loads(added) == document | {"new": {"deep": 1}}
    assert set(re.findall("\r?\n", added)) <= {line_end}
    assert json.loads(remove_value(added, ("new",))) == document
    assert not indent or remove_value(added, ("new",)) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{\n  a: 1, // why\n}", "{\n  a: 1, // why\n  b: 2,\n}"),
        ("{\r\n\t'a': 1 // why\r\n}", "{\r\n\t'a': 1, // why\r\n\t\"b\": 2\r\n}"),
        ("{b: 0x10, /* b: 5 */ b: +.5}", "{b: 0x10, /* b: 5 */ b: 2}"),
    ],
)
def test_an_edit_follows_the_layout(before, after):
    assert set_value(before, ("b",), 2) == after


def test_a_key_written_twice_is_removed_twice():
    assert pyjson5.decode(remove_value("{b: 1, a: 0, b: 2}", ("b",))) == {"a": 0}
