from contextlib import ExitStack

import pytest

from tests.support.homes import MEMORY, Home, durable_folder, write


@pytest.fixture
def files():
    """A home with one agent's files and no OpenClaw program."""
    with durable_folder() as folder:
        home = Home(folder)
        write(home.workspace / "MEMORY.md", MEMORY)
        yield home


@pytest.fixture
def launch(qtbot, files):
    from tests.support.window.driver import Driver

    with ExitStack() as windows:
        yield lambda: windows.enter_context(Driver(qtbot, files.services(), patience=60))


@pytest.fixture
def shown(qtbot):
    kept = []

    def show(widget):
        kept.append(widget)  # qtbot holds it only weakly
        qtbot.addWidget(widget)
        widget.show()
        return widget

    return show
