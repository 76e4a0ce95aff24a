"""Which secrets are found, and what is left of them when they are masked or replaced."""

import re
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.keys import Key, find_keys, masked, masked_with, replaced

# Model-labelled. ⟦⟧ marks a secret and ↵ a line end, and ¦ keeps scanners from taking the files for a leak.
LINES = [
    line.replace("¦", "").replace("↵", "\n")
    for file in sorted(Path(__file__).with_name("secret_lines").iterdir())
    for line in file.read_text(encoding="utf-8").splitlines()
]
MARKED = re.compile("⟦(.*?)⟧")


def texts(text):
    return [key.text for key in find_keys(text)]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_each_secret_is_found_whole_and_nothing_else_is(end):
    found = {line: texts(MARKED.sub(r"\1", f"# Notes\n{line}\n").replace("\n", end)) for line in LINES}
    assert found == {line: MARKED.findall(line) for line in LINES}


def test_replacing_leaves_no_tail_and_nothing_to_find():
    for line in LINES:
        text = MARKED.sub(r"\1", line)
        for key in texts(text):
            text = replaced(text, key, "[removed]")
        assert (text, texts(text)) == (MARKED.sub("[removed]", line), [])


@given(st.lists(st.sampled_from(LINES), max_size=6))
def test_masking_keeps_the_lines_and_changes_nothing_the_second_time(lines):
    text = MARKED.sub(r"\1", "\n\n".join(lines))
    shown = masked(text)
    assert shown.count("\n") == text.count("\n") and masked(shown) == shown
    assert not [key for key in find_keys(text) if key.text in shown.split("\n")[key.line - 1]]


@given(
    st.sampled_from(["Password: {}", "DB_PASSWORD={}", "The wifi password is {}, says Ben.", "密码是{}。"]),
    st.text(string.ascii_letters + string.digits + "!#$%^&*()+-_?@~/", max_size=30),
)
def test_a_password_with_symbols_is_found_whole(form, middle):
    password = f"Zq7!{middle.replace('***', '*').replace('xxxx', 'x')}w9"
    assert texts(form.format(password)) == [password]


def test_a_long_token_is_found_to_its_end():
    token = "Zq7Lm2Xw9Rt4Yb6Nc8Vd" * 60
    assert texts(f"The token is {token}.") == [token]


@pytest.mark.parametrize(
    ("key", "before", "after"),
    [
        ("4471", "PIN: 4471. Invoice 4471 is paid.", "PIN: X. Invoice 4471 is paid."),
        ("marmalade", "Password: marmalade\nBuy marmalade.", "Password: X\nBuy marmalade."),
        ("shop", "postgres://ada:shop@db/shop", "postgres://ada:X@db/shop"),
        ("hunter2", "Try hunter2, not hunter22.", "Try X, not hunter22."),
        ("4471", "PIN: 44712", "PIN: 44712"),
    ],
)
def test_an_ordinary_word_or_number_is_replaced_only_where_it_is_the_secret(key, before, after):
    assert replaced(before, key, "X") == after


def test_only_the_prefix_of_a_providers_key_shows():
    assert masked("Use sk-" + "ant-api03-Zq7Lm2Xw9Rt4Yb6Nc8Vd1H") == "Use sk-a••••••••"
    assert masked("Password: Zq7Lm2Xw9Rt4Yb6Nc8Vd1H") == "Password: ••••••••"


def test_a_secret_is_masked_where_it_is_repeated_without_its_label():
    assert masked_with("Noted: 4471, not 44710.", [Key(1, "4471")]) == "Noted: ••••••••, not 44710."


@pytest.mark.parametrize(
    "piece",
    [
        "password ",
        "pin:",
        "key='",
        "eyJ",
        "sk-",
        "://a:",
        "密码",
        "|pw",
        "-----BEGIN PRIVATE KEY-----",
        "curl ",
    ],
)
def test_a_huge_line_of_beginnings_comes_to_an_end(piece):
    """A pattern that ran away would not."""
    assert texts(piece * (100_000 // len(piece)) + "\n\n\n\nPIN: 4471")[-1] == "4471"


def test_ordinary_notes_do_not_load_the_scanner():
    note = "See 3f786850e387550fdab836ed7e6dc881, https://example.org/d/1Zq7Lm2Xw9Rt4Yb6N. Password: Heron#22"
    code = (
        "import sys; from memlight.engine.text.keys import masked; masked(sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code, note], capture_output=True, text=True, check=True)
    assert "detect_secrets" not in loaded.stdout
