"""Renews docs/images from the real window, on real OpenClaw with the stand-in provider.

Needs pngquant and the Inter font: `xvfb-run -s "-screen 0 2600x1800x24" python -m tests.ui.screenshots`
"""

import os
import subprocess
from contextlib import closing
from pathlib import Path

from PySide6.QtGui import QCursor, QFont
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from memlight.model.vocabulary import Depth, Layer, Outcome
from memlight.ui.widgets.theme import Theme
from memlight.ui.wording.looks import Shape
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.openclaw.provider import Provider
from tests.support.openclaw.talking import say, start_afresh
from tests.support.week import FAMILY
from tests.support.window.driver import Driver

IMAGES = Path(__file__).parents[2] / "docs" / "images"
NAMES = ("Studio", "Research", "Household")
TOPICS = {
    "Clients": "Order {n}: proofs go out on Tuesday, and the client signs off before printing.",
    "Suppliers": "Paper lot {n} comes from the northern mill and takes nine working days.",
    "Presses": "Service note {n}: clean the rollers after every run of metallic ink.",
    "Invoices": "Invoice series {n} is due in thirty days, with one reminder after that.",
}
FORGOTTEN = "The spare key to the bindery is with the baker next door."


def memory(lines):
    sections = {topic: [line.format(n=n) for n in range(1, lines + 1)] for topic, line in TOPICS.items()}
    sections["Presses"].insert(lines // 2, FORGOTTEN)
    return "# Memory\n" + "".join(
        f"\n## {topic}\n\n" + "".join(f"- {line}\n" for line in text) for topic, text in sections.items()
    )


def a_week(agent):
    agent.write("MEMORY.md", FAMILY)
    agent.check(Depth.FILES)
    for said, old, new in (
        ("Ben has a new number.", "0142", "0143"),
        ("Tidy up your memory.", "- Her birthday is on 14 March.\n", ""),
        ("Anna eats fish now.", "Tuesdays.", "Tuesdays.\n- Anna now eats fish."),
    ):
        say(
            agent, said, "Done.", ("edit", {"path": "MEMORY.md", "edits": [{"oldText": old, "newText": new}]})
        )
    agent.index().check(Depth.FILES)


def save(app, name, themes=("light",)):
    top = app.dialog or app.window
    texts = [each.text() for each in top.findChildren(QLabel) if each.isVisible()]
    texts += [each.toPlainText() for each in top.findChildren(QPlainTextEdit) if each.isVisible()]
    assert not any(str(Path.home()) in text or "/tmp" in text for text in texts), f"{name} shows a path"
    for theme in themes:
        Theme.of_application().choose(theme)
        app.qtbot.wait(200)
        path = IMAGES / f"{name}-{theme}.png"
        top.grab().save(str(path))
        subprocess.run(["pngquant", "--force", "--nofs", "--strip", "--output", path, path], check=True)


def tour(app):
    for name in NAMES[1:]:
        app.choose_agent(name)
        app.click("mainButton")
        app.yes()
        assert app.window.agent.verdict.shape is Shape.PASS, app.words()
    app.choose_agent("Studio")
    app.ask_openclaw()
    app.answer_forecast()
    save(app, "window", ("dark", "light"))
    app.open_row(Layer.BOOTSTRAP)
    app.click("cutMap")
    save(app, "memory")
    app.click("health")
    app.press_main()
    app.yes()
    assert app.outcome() is Outcome.REPAIRED, app.words()
    save(app, "repair")
    app.close_dialog()

    app.choose_agent("Household")
    app.click("changes")
    save(app, "changes")
    app.click("health")
    app.trace("dentist")
    save(app, "trace")
    app.click("traceButton")
    app.yes()
    assert app.outcome() is Outcome.REPAIRED, app.words()


def main():
    os.environ["QT_SCALE_FACTOR"] = "2"
    qt_api.set_qt_api("pyside6")
    application = QApplication([])
    application.setStyle("Fusion")
    application.setFont(QFont("Inter", 10))
    QCursor.setPos(1290, 890)  # off the window, so that no row is hovered
    with durable_folder() as folder, closing(Provider()) as provider:
        home = Home(folder, provider).onboard().in_use()
        home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}})
        # Or the end of the chat would be saved when it starts afresh.
        home.configure({"hooks": {"internal": {"entries": {"session-memory": {"enabled": False}}}}})
        studio, *others = [LiveAgent(home, name.lower()).configure(identity={"name": name}) for name in NAMES]
        try:
            home.start_gateway()
            for agent in (studio, *others):
                agent.index()
            studio.write("MEMORY.md", memory(80))
            studio.index()
            a_week(others[-1])
            say(others[-1], "Remember, the dentist moved to Friday at 9.", "Noted.")
            start_afresh(others[-1])
            with Driver(QtBot(None), home.services()) as app:
                tour(app)
        finally:
            home.stop_gateway()


if __name__ == "__main__":
    main()
