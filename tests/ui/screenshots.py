"""Renews docs/images from the real window on real files: `xvfb-run python -m tests.ui.screenshots`."""

import os
from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from memlight.model.vocabulary import Layer
from tests.support.driver import Driver
from tests.support.homes import Home, durable_folder, write

IMAGES = Path(__file__).parents[2] / "docs" / "images"
TOPICS = {
    "Clients": "Order {n}: proofs go out on Tuesday, and the client signs off before printing.",
    "Suppliers": "Paper lot {n} comes from the northern mill and takes nine working days.",
    "Presses": "Service note {n}: clean the rollers after every run of metallic ink.",
    "Invoices": "Invoice series {n} is due in thirty days, with one reminder after that.",
}


def build(home):
    sections = (
        f"\n## {topic}\n\n" + "".join(f"- {line.format(n=n)}\n" for n in range(1, 81))
        for topic, line in TOPICS.items()
    )
    studio, _research, _household = (
        home.add_agent(name.lower(), identity={"name": name}) for name in ("Studio", "Research", "Household")
    )
    write(studio / "MEMORY.md", "# Memory\n" + "".join(sections))
    return home


def main():
    os.environ["QT_SCALE_FACTOR"] = "2"
    qt_api.set_qt_api("pyside6")
    application = QApplication([])
    application.setStyle("Fusion")
    application.setFont(QFont("Inter", 10))
    IMAGES.mkdir(parents=True, exist_ok=True)
    for theme in ("light", "dark"):
        with durable_folder() as folder:
            services = build(Home(folder)).services()
            services.store.settings.set(theme=theme)
            with Driver(QtBot(None), services) as app:
                app.choose_agent("Studio")
                save(app, f"window-{theme}")
                app.open_row(Layer.BOOTSTRAP)
                app.click("cutMap")
                save(app, f"cut-map-{theme}")


def save(app, name):
    app.qtbot.wait(100)
    (app.dialog or app.window).grab().save(str(IMAGES / f"{name}.png"))


if __name__ == "__main__":
    main()
