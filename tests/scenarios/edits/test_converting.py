"""MEMORY.md in an encoding that OpenClaw garbles."""

import subprocess
import sys

import pytest

from memlight.cli.repairs import plan_text
from memlight.engine.handlers.repairs import preview_of
from memlight.model.vocabulary import Action, Depth, Layer
from tests.support.homes import MEMORY
from tests.support.inside import plan_of

FILES = Depth.FILES


def preview(agent):
    return plan_text(preview_of(plan_of(agent, Action.CONVERT_TEXT, FILES)[1], 0))


@pytest.mark.parametrize(
    ("line", "codec"),
    [
        ("- Faturalar cuma günü gönderiliyor, ödeme ay başında.", "cp1254"),
        ("- Réunion à 9 h avec Hélène, près de l’hôtel.", "mac_roman"),
        ("- Встреча с Ольгой в пятницу.", "utf-16-le"),
    ],
)
def test_the_preview_shows_the_words_and_undo_gives_the_bytes_back(offline, line, codec):
    text = f"# Memory\n\n{line}\n"
    offline.write("MEMORY.md", text.encode(codec))
    assert f"+{line}" in preview(offline)
    assert offline.repair(Action.CONVERT_TEXT, FILES).after.diagnosis[Layer.FILE].light == "pass"
    assert offline.memory.read_text() == text
    offline.undo()
    assert offline.memory.read_bytes() == text.encode(codec)


def test_the_owner_can_pick_another_encoding_by_its_words(offline):
    text = MEMORY * 10 + "- Ключ у соседа.\n"
    offline.write("MEMORY.md", text.encode("cp1251"))
    (form,) = offline.preview(Action.CONVERT_TEXT, FILES).forms
    (right,) = [option for option in form.options if option.detail == "- Ключ у соседа."]
    assert right.label == "Cyrillic (Windows-1251)"
    offline.repair(Action.CONVERT_TEXT, FILES, one="koi8-r")
    assert offline.memory.read_text() == text.encode("cp1251").decode("koi8-r")
    offline.undo()
    offline.repair(Action.CONVERT_TEXT, FILES, one=right.key)
    assert offline.memory.read_text() == text


def test_one_broken_character_does_not_get_the_rest_garbled(offline):
    good = "- Ключ у соседа.\n" * 3
    offline.write("MEMORY.md", good.encode() + b"- \xd0\n" + good.encode())
    assert "Lines: 4." in preview(offline)
    offline.repair(Action.CONVERT_TEXT, FILES)
    lines = offline.memory.read_text().splitlines(keepends=True)
    assert "".join(lines[:3]) == "".join(lines[4:]) == good and len(lines[3]) == 4
    offline.undo()
    offline.repair(Action.CONVERT_TEXT, FILES, one="utf-8")
    assert offline.memory.read_text() == f"{good}- \ufffd\n{good}"


@pytest.mark.parametrize(("old", "new"), [(3, 1), (1, 3)])
def test_lines_in_a_code_page_beside_the_agents_utf8_all_keep_their_words(offline, old, new):
    typed, written = "- Ключ у соседа.\n" * old, "- Чай в пять. ☕\n" * new
    raw = written.encode() + typed.encode("cp1251")
    offline.write("MEMORY.md", raw)
    (form,) = offline.preview(Action.CONVERT_TEXT, FILES).forms
    assert form.options[0].detail == "- Ключ у соседа." and f"Lines: {new + 1}" in preview(offline)
    offline.repair(Action.CONVERT_TEXT, FILES)
    assert offline.memory.read_text() == written + typed
    offline.undo()
    assert offline.memory.read_bytes() == raw


def test_a_healthy_check_does_not_load_the_detector(offline):
    offline.write("MEMORY.md", "- Ключ у соседа.\n")
    command = [sys.executable, "-X", "importtime", "-m", "memlight", "check"]
    done = subprocess.run(command, env=offline.home.env, capture_output=True, text=True, check=False)
    assert "memlight.engine.text.encoding" in done.stderr
    assert "chardet" not in done.stderr
