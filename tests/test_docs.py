import ast
import re
from pathlib import Path

import pytest

from memlight.cli.arguments import parse
from memlight.engine.openclaw.release import TESTED
from memlight.model.catalogue import LAYERS
from tools import lights_page

ROOT = Path(__file__).parent.parent
README, DOCS = ROOT / "README.md", ROOT / "docs"
USER = DOCS / "user"
TEXTS = {page: page.read_text("utf-8") for page in (README, *sorted(DOCS.rglob("*.md")))}
FOR_OWNERS = [page for page in TEXTS if page.parent == USER]


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", TEXTS[page])
    found += [(name, "") for name in re.findall(r'src(?:set)?="(.*?)"', TEXTS[page])]
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def linked(*pages):
    return {place for page in pages for place, _anchor in links(page)}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", TEXTS[page], re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_page_of_states_matches_the_catalogue():
    assert TEXTS[lights_page.PAGE] == lights_page.render()


def test_every_link_leads_somewhere():
    broken = [
        (page.name, place.name, anchor)
        for page in TEXTS
        for place, anchor in links(page)
        if not place.exists() or (anchor and anchor not in anchors(place))
    ]
    assert broken == []


def test_a_front_page_lists_every_page():
    assert set(TEXTS) - linked(README, USER / "README.md") == {README}


def test_the_user_manual_is_short():
    assert sum(len(TEXTS[page].replace("|", " ").split()) for page in FOR_OWNERS) < 4500


def test_the_user_manual_links_only_to_what_ships_with_the_app():
    assert {place.parent for place in linked(*FOR_OWNERS)} == {USER, DOCS / "images"}


def test_what_the_user_manual_has_in_bold_is_said_by_the_app():
    said = {
        node.value.rstrip("…")
        for source in (ROOT / "gui").rglob("*.py")
        for node in ast.walk(ast.parse(source.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    bold = {name for page in FOR_OWNERS for name in re.findall(r"\*\*(.+?)\*\*", TEXTS[page], re.S)}
    assert len(bold) > 20
    assert {" ".join(name.split()).rstrip("…") for name in bold} - said == set()


def test_the_user_manual_has_each_light_and_shortcut():
    for layer in LAYERS.values():
        assert f"| {layer.title} | {layer.question} |" in TEXTS[USER / "checking.md"]
    bound = re.findall(r'"(Ctrl\+[^"]+)"', (ROOT / "gui/memlight/ui/main/menus.py").read_text("utf-8"))
    listed = re.findall(r"Ctrl\+(?:Shift\+)?(?:\w+|[.,])", TEXTS[USER / "keyboard.md"])
    assert set(listed) == set(bound)


def test_the_reference_has_each_command_and_option(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit):
            parse([*command, "--help"])
        return capsys.readouterr().out

    page = TEXTS[DOCS / "reference/command-line.md"]
    commands = re.search(r"\{(.*?)\}", help_of())[1].split(",")
    options = {option for command in commands for option in re.findall(r"--[\w-]+", help_of(command))}
    assert [command for command in commands if f"memlight {command} " not in page] == []
    assert options - set(re.findall(r"--[\w-]+", page)) == {"--help"}


@pytest.mark.parametrize("page", [README, DOCS / "reference/releases.md"], ids=lambda page: page.name)
def test_each_tested_release_is_named(page):
    assert [number for number in TESTED if ".".join(map(str, number)) not in TEXTS[page]] == []
