"""Forgetting and replacing words for two agents, through the window."""

from tests.support.homes import write

AT_HOME = (
    "# Memory\n\n- We live at 18 Rue Pasteur.\n- Inès is my former partner.\n- Bins go out on Thursday.\n"
)
AT_WORK = (
    "# Memory\n\n- 包裹寄到 18 rue Pasteur。\n- Inès has the spare key.\n- Inès Roy signs the invoices.\n"
)


def two_agents(files):
    """Returns the MEMORY.md of each."""
    files.configure({"agents": {"entries": {"main": {"workspace": str(files.workspace)}}}})
    work = files.add_agent("work")
    return write(files.workspace / "MEMORY.md", AT_HOME), write(work / "MEMORY.md", AT_WORK)


def test_a_name_goes_from_both_agents_except_where_it_is_unticked(files, launch):
    home, work = two_agents(files)
    app = launch()
    app.choose_agent("main")
    app.click("memory")
    app.begin("forgetWords")
    assert not app.find("yes").isEnabled()
    app.qtbot.keyClicks(app.find("text"), "ines")
    app.settle()
    offered = app.options()
    assert len(offered) == 3
    app.tick_only(*(key for key, label in offered.items() if "Roy" not in label))
    assert (home.read_text(), work.read_text()) == (AT_HOME, AT_WORK)
    app.yes()
    assert home.read_text() == AT_HOME.replace("- Inès is my former partner.\n", "")
    assert work.read_text() == AT_WORK.replace("- Inès has the spare key.\n", "")
    assert "still stand in" in app.words() and not app.find_all("undo")


def test_a_correction_leads_on_to_the_other_places(files, launch):
    home, work = two_agents(files)
    note = write(files.workspace / "memory/2026-11-02.md", "- The sofa goes to 18 Rue Pasteur.\n")
    app = launch()
    app.choose_agent("main")
    app.open_file("MEMORY.md")
    app.point_at("We live")
    app.begin("outdated")
    app.type_text("We live at 7 Quai Perrache.")
    app.yes()
    app.next()
    assert (app.text("text"), app.text("replacement")) == ("18 Rue Pasteur", "7 Quai Perrache")
    app.yes()
    assert home.read_text() == AT_HOME.replace("18 Rue Pasteur", "7 Quai Perrache")
    assert note.read_text() == "- The sofa goes to 7 Quai Perrache.\n"
    assert work.read_text() == AT_WORK.replace("18 rue Pasteur", "7 Quai Perrache")
