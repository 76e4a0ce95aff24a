"""Opens every screen and dialog of the real window in turn, on real files with no OpenClaw."""

from PySide6.QtGui import QAction

from memlight.api.moves import Errand
from memlight.model.vocabulary import Action, Layer
from tests.support import on_disk, recipes
from tests.support.chats import Chat
from tests.support.homes import write

# These end the window, open another, or are the system's own dialogs.
NOT_A_DIALOG = ("close", "quit", "practise", "openReceipt", "addFolder", "nextStep", "stop")


def furnish(agent):
    """A cut file and a tracked decision."""
    recipes.track(agent, path="memory/decisions.md")
    agent.write("MEMORY.md", recipes.long_memory())
    on_disk.index(agent)


def close(app):
    while app.dialog:
        app.dialog.reject()
        app.settle()


def page(app, agent):
    yield "health"
    for layer in Layer:
        app.open_row(layer)
    app.click("technical")
    yield "lights-open"
    app.window.page.lights.close_rows()
    app.trace("t07l25")
    yield "trace"
    app.trace("words that are nowhere")
    yield "trace-nothing"
    app.window.page.end_trace()
    app.settle()


def menus(app, agent):
    for action in app.window.findChildren(QAction):
        name = action.objectName().removeprefix("menu-")
        if name != action.objectName() and name not in NOT_A_DIALOG and action.isEnabled():
            app.menu(name)
            yield f"menu-{name}"
            close(app)
            app.click("health")


def errands(app, agent):
    for errand in (Errand.ENTER_TOKEN, Errand.SHOW_CUT_MAP):
        app.window.commands.make(errand)
        app.settle()
        yield errand.value
        close(app)
    app.open_file("memory/harbour.md")
    app.point_at("ferry")
    yield "passage"


def repairs(app, agent):
    for action in (Action.RAISE_BUDGET, Action.CURATE_MEMORY):
        app.start_repair(Layer.BOOTSTRAP, action)
        yield action.value
        close(app)
    agent.write("MEMORY.md", recipes.long_memory().encode("utf-16"))
    app.menu("checkAgain")
    app.press_main()
    yield "steps"
    app.yes()
    yield "result"
    app.click("undo")
    yield "undo"
    close(app)
    write(agent.workspace.with_name("other") / "memory/harbour.md", "Another harbour.\n")
    agent.configure(workspace=str(agent.workspace.with_name("other")))
    app.menu("checkAgain")
    yield "alarm"
    app.start_repair(Layer.WORKSPACE, Action.MIGRATE_WORKSPACE)
    yield "folders"
    close(app)


def editing(app, agent):
    agent.write("memory/shed.md", "- The shed key is under the heron.\n" * 3)
    app.menu("checkAgain")
    app.open_file("memory/harbour.md")
    app.point_at("ferry")
    for name in ("outdated", "remember", "sample", "findLost"):
        app.begin(name)
        yield name
        close(app)
    app.click("review")
    yield "review"
    app.window.views.memory.end_editing()
    app.window.commands.make(Errand.SHOW_CUT_MAP)
    app.settle()
    app.click("edit")
    yield "editor"


def chats(app, agent):
    chat = Chat(agent).says("Remember: the roofer is Ilse Brandt.").fails_to_edit("Roofer: Ilse Brandt")
    chat.answers("Saved.").says("Remember: the van is in bay twelve.").answers().store("reset")
    app.trace("van bay")
    yield "story"
    app.click("askAgent")
    yield "ask-agent"
    close(app)
    app.menu("chats")
    yield "unsaved"
    close(app)


def trust(app, agent):
    agent.configure(bootstrapMaxChars=50_000)
    on_disk.trust_record(agent, "agent", agent.memory.read_text())
    agent.write("MEMORY.md", agent.memory.read_text().replace("t00l20", "t00l20, changed by hand,"), age=0)
    agent.configure(memory={"search": {"enabled": False}})
    app.menu("checkAgain")
    app.start_repair(Layer.BOOTSTRAP, Action.REVIEW_AND_TRUST)
    yield "trust-review"
    close(app)
    agent.write("MEMORY.md", recipes.long_memory(1))
    app.menu("checkAgain")
    app.press_main()
    yield "lost-text"
    close(app)


PARTS = (page, menus, errands, repairs, editing, chats, trust)
