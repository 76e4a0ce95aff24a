"""Rules of the source's layout that imports do not show."""

import ast
import re
from collections import Counter
from pathlib import Path

import memlight

SOURCE = Path(memlight.__file__).parent


def nodes(*, outside):
    for path in sorted(SOURCE.rglob("*.py")):
        name = str(path.relative_to(SOURCE))
        if not name.startswith(outside):
            yield from ((name, node) for node in ast.walk(ast.parse(path.read_text())))


def calls(pattern, *, outside):
    found = (
        (name, ast.unparse(node.func)) for name, node in nodes(outside=outside) if isinstance(node, ast.Call)
    )
    return [(name, called) for name, called in found if re.search(pattern, called)]


def test_no_folder_has_more_than_twenty_files():
    files = [*SOURCE.rglob("*.py"), *Path(__file__).parent.rglob("*.py")]
    assert [folder for folder, count in Counter(file.parent for file in files).items() if count > 20] == []


def test_no_two_public_classes_share_a_name():
    names = Counter(node.name for _file, node in nodes(outside=()) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_every_module_says_what_it_is_for():
    modules = ((file, node) for file, node in nodes(outside=("__",)) if isinstance(node, ast.Module))
    assert [file for file, node in modules if not ast.get_docstring(node)] == []


def test_one_function_looks_at_a_path():
    """The standard ones answer False for what they may not look at. A folder's entry has been seen."""
    asking = r"os\.path\.(l?exists|is(file|dir|link))$|(?<!entry)\.(exists|is_(file|dir|symlink|fifo))$"
    assert calls(asking, outside=("bundled.py", "ui/")) == []
    assert calls(r"^os\.stat$", outside=()) != []


def test_only_one_package_reads_or_writes_openclaws_settings():
    reading = r"config\.(get|set|append|remove|discard)$|\.(setting|search_setting|own)$"
    assert calls(reading, outside=("engine/openclaw/",)) == []
    assert calls(reading, outside=()) != []


def test_only_one_package_goes_by_the_names_of_openclaws_files():
    """A sentence or a label for the owner may name one."""
    name = r"(MEMORY|USER|AGENTS|SOUL|IDENTITY|BOOTSTRAP|TOOLS|HEARTBEAT)\.md|openclaw[\w-]*\.(json|sqlite)"
    constants = (
        (file, node.value)
        for file, node in nodes(outside=("engine/openclaw/", "ui/"))
        if isinstance(node, ast.Constant)
    )
    assert [(file, value) for file, value in constants if re.fullmatch(name, str(value))] == []
