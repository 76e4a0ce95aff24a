"""A user's text is never read as markup, wherever it is shown."""

import re

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QListWidget, QRadioButton, QWidget

from memlight.api.report import FoundRecord, RecordRow
from memlight.model.plan import Choices, Option, PickMany, PickOne, Review
from memlight.model.records import Tracked
from memlight.model.vocabulary import Layer, State
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.main.sidebar import Sidebar
from memlight.ui.repair.preview import PlanView
from memlight.ui.state.agent import AgentState
from tests.support.homes import write
from tests.support.window import values
from tests.support.window.values import HOSTILE


def labels_with_the_text(root):
    labels = [label for label in root.findChildren(QLabel) if HOSTILE in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    return len(labels)


def tips_with_the_text(root):
    owners = root.findChildren(QWidget)
    owners += [view.item(n) for view in root.findChildren(QListWidget) for n in range(view.count())]
    tips = [owner.toolTip() for owner in owners if "bold" in owner.toolTip()]
    assert all(HOSTILE in QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips)
    return len(tips)


def test_on_the_page_and_in_the_sidebar(shown):
    report = values.report(State.WRITE_MISMATCH, sentences=(HOSTILE,))
    record = RecordRow(
        Tracked(id="a", path=HOSTILE, text=HOSTILE), report.diagnosis.findings[:2], HOSTILE, HOSTILE
    )
    agent = AgentState(report.target, HOSTILE, HOSTILE)
    agent.report, agent.step = structs.replace(report, records=(record,)), HOSTILE
    page, sidebar = shown(AgentPage()), shown(Sidebar())
    page.show_agent(agent)
    page.lights.rows[Layer.WRITE].click()
    page.records.show_found((FoundRecord(HOSTILE, HOSTILE, 1, HOSTILE, (), HOSTILE),))
    sidebar.list_agents([agent], None)
    assert labels_with_the_text(page) >= 7
    assert tips_with_the_text(sidebar) == 1


def test_in_a_preview(shown):
    options = (Option("key", HOSTILE, HOSTILE),)
    forms = PickOne(HOSTILE, options, "key"), PickMany(HOSTILE, options, frozenset())
    view = shown(PlanView(Choices()))
    view.show_plan(values.plan(*forms, label=HOSTILE, notes=(HOSTILE,), reviews=(Review(HOSTILE, HOSTILE),)))
    view.findChild(QWidget, "showSteps").click()
    assert labels_with_the_text(view) == 6
    assert tips_with_the_text(view) == 2
    assert view.findChild(QRadioButton).shortcut().isEmpty()
    assert view.findChild(QWidget, "reviewText").toPlainText() == HOSTILE


def test_no_module_makes_its_own_label_or_message_box():
    """Only `widgets.label` sets the text format, so everything must come from it."""
    from pathlib import Path

    import memlight.ui

    sources = {path.name: path.read_text() for path in Path(memlight.ui.__file__).parent.rglob("*.py")}
    assert [
        name
        for name, source in sources.items()
        if re.search(r"QLabel[()]", source.replace(", QLabel)", "")) or "QMessageBox" in source
    ] == ["basic.py"]


def test_a_file_name_can_neither_forge_a_row_nor_turn_a_sentence_round(files, launch):
    write(files.workspace / "memory/a\nSearch Working\u202eb.txt", "The dinghy is red.\n")
    spelled = "memory/a\\nSearch Working\\u202eb.txt"
    app = launch()
    app.open_row(Layer.INDEX)
    app.click("memory")
    assert any(name.startswith(spelled) for name in app.find("memoryFiles").model().stringList())
    app.trace("dinghy")
    assert spelled in app.find("matches").currentItem().data(Qt.ItemDataRole.AccessibleDescriptionRole)
    app.repair_traced()
    app.click("showSteps")
    assert spelled in "".join(app.options().values()) and spelled in app.words()
    everything = "".join(label.text() for label in app.window.findChildren(QLabel))
    assert "\u202e" not in everything and "\nSearch Working" not in everything
