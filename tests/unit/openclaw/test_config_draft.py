import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import load_config
from memlight.engine.openclaw.discovery.profiles import find_profiles
from memlight.model.work import Refused
from tests.support.homes import write

BUDGET = ("agents", "defaults", "bootstrapMaxChars")


def draft_of(home, root, **others):
    for name, text in {"openclaw.json": root, **others}.items():
        write(home.state / name, text)
    profile = find_profiles(home.env)[0]
    return ConfigDraft(profile, load_config(profile))


def edited(draft):
    return {path.name: content for path, content in draft.files.items()}


def test_only_the_value_changes_and_only_in_the_draft(home):
    root = b"\xef\xbb\xbf// caf\xe9\r\n{a: '${HOME}', agents: {defaults: {bootstrapMaxChars: 1e3}}, // x\r\n}"
    draft = draft_of(home, root)
    draft.set(BUDGET, 5000)
    assert edited(draft) == {"openclaw.json": root.replace(b"1e3", b"5000")}
    assert draft.changes == [(BUDGET, 1000, 5000)]
    assert home.config_path.read_bytes() == root


def test_a_setting_is_changed_in_the_file_that_holds_it(home):
    draft = draft_of(home, "{agents: {$include: 'part'}}", part="{defaults: {bootstrapMaxChars: 1}} // mine")
    draft.set(BUDGET, 2)
    assert edited(draft) == {"part": b"{defaults: {bootstrapMaxChars: 2}} // mine"}


def test_a_linked_config_is_changed_at_its_original(home):
    home.config_path.unlink()
    home.config_path.symlink_to(write(home.folder / "dotfiles/claw.json", "{}"))
    draft = draft_of(home, "{}")
    draft.set(BUDGET, 2)
    assert list(edited(draft)) == ["claw.json"]


def test_an_edit_that_would_reach_another_agent_is_refused(home):
    root = "{agents: {entries: {a: {$include: 'both'}, b: {$include: 'both'}}}}"
    with pytest.raises(Refused, match=r"agents\.entries\.a\.bootstrapMaxChars"):
        draft_of(home, root, both="{name: 'x'}").set(("agents", "entries", "a", "bootstrapMaxChars"), 2)


def test_an_agent_in_a_joined_list_is_not_mistaken_for_another(home):
    draft = draft_of(home, "{agents: {$include: 'first', list: [{id: 'b'}]}}", first="{list: [{id: 'a'}]}")
    with pytest.raises(Refused, match="safely"):
        draft.set(("agents", "list", 0, "workspace"), "/a")


def test_an_empty_list_of_includes_is_no_obstacle(home):
    draft = draft_of(home, "{agents: {$include: []}}")
    draft.set(BUDGET, 2)
    assert draft.config.get(*BUDGET) == 2


SECTION = st.fixed_dictionaries(
    {}, optional={"profile": st.sampled_from("xy"), "deny": st.lists(st.sampled_from("abc"), max_size=3)}
)


@given(st.tuples(SECTION, SECTION, SECTION), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_every_edit_holds_however_the_setting_is_spread_over_files(home, sections, line_end, bom):
    def file(values):
        return f"{bom}// kept\n{json.dumps(values, indent=1)}\n".replace("\n", line_end)

    own, first, second = sections
    files = {"first": file({"tools": first}), "second": file(second)}
    root = file({"$include": "first", "tools": {"$include": "second", **own}})
    denied = draft_of(home, root, **files).config.get("tools", "deny") or []
    for edit, key, arguments, expected in (
        (ConfigDraft.set, "profile", ["z"], "z"),
        (ConfigDraft.set, "deny", [["z"]], ["z"]),
        (ConfigDraft.append, "deny", ["z"], [*denied, "z"]),
        (ConfigDraft.discard, "deny", ["a"], [name for name in denied if name != "a"]),
    ):
        draft = draft_of(home, root, **files)
        edit(draft, ("tools", key), *arguments)
        assert (draft.config.get("tools", key) or None) == (expected or None)
        assert all(content.startswith(f"{bom}// kept{line_end}".encode()) for content in draft.files.values())
