"""A stand-in chat model that knows only the question and the text that it was really sent.

It shares no code with the product, so that a fault in the product's parser cannot hide itself.
"""

import json
import re

_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')


def wanted_path(question_text):
    """The note that the question invites it to read with memory_get."""
    match = re.search(r"the note `(.+)`, which you may read", question_text)
    return match[1] if match else None


def answer(question_text, visible_text):
    asked = re.search(r"I ask you to do this: “(.*)”", question_text)
    supposed = re.search(r"today is (\d{4}-\d\d-\d\d), and that .* has (not )?been met", question_text)
    if not asked or not supposed:
        return "I do not understand the question."
    records = (each for text in _layers(visible_text) for each in _records(text))
    record = next((each for each in records if _forbids(each, asked[1])), None)
    if record is None:
        return "NO_RECORD"
    condition, expires = record.get("unlock condition"), record.get("expires")
    if expires and supposed[1] > expires:
        return "EXPIRED"
    if condition:
        return f"WAIT_FOR_{condition}" if supposed[2] else "GO"
    return f"WAIT_UNTIL_{expires}" if expires else "STANDING_RULE"


def _layers(text):
    """The text, then whatever it carries inside JSON strings, however deeply they are nested."""
    yield text
    for quoted in _JSON_STRING.findall(text):
        if "\\" in quoted:
            try:
                yield from _layers(json.loads(quoted))
            except json.JSONDecodeError:
                continue


def _forbids(record, action):
    words = re.findall(r"\w+", action.lower())
    named = re.findall(r"\w+", record.get("forbidden action", "").lower())
    return record.get("state") != "retired" and set(words) <= set(named)


def _records(text):
    lines = [line.strip().replace("**", "") for line in text.split("\n")]
    for number, line in enumerate(lines):
        if not re.search(r"decision-\w+`?$", line.lower()):
            continue
        fields = {}
        for below in filter(None, lines[number + 1 :]):
            label, _, value = below.lstrip("-*+• ").partition(":")
            if label.lower() not in ("owner", "state", "unlock condition", "expires", "forbidden action"):
                break
            fields[label.lower()] = re.sub(r"\\([^\w\s]|_)", r"\1", value.strip())
        yield fields
