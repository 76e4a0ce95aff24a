"""Opens every headline, screen, dialog and banner of the real window in turn, with no OpenClaw.

Each part yields a name whenever there is something to look at. What only a running OpenClaw would answer
is built by hand.
"""

from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

import pytest
from msgspec import structs
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea

from memlight.api.chats import AgentAnswer
from memlight.api.next_steps import Repair, TracedPassage, UiCommand
from memlight.api.repairs import RepairResult, RepairStart
from memlight.api.report import Detail, Exchange
from memlight.desk import receipts
from memlight.desk.backups.schedule import backup_schedule
from memlight.desk.machines.ssh_prompts import PromptKind, SshPrompt
from memlight.engine.handlers.repairs import preview_of
from memlight.model.catalogue import STATES
from memlight.model.lead_finding import leading
from memlight.model.plan import Choices
from memlight.model.recall import Recall, Tally
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, SessionKind, State
from memlight.ui.dialogs.sheet import Steps
from memlight.ui.health.lights import Lights
from tests.support import backups, recipes, repair_recipes
from tests.support.homes import MEMORY, Home, write
from tests.support.machines import remote
from tests.support.machines.containers import Container
from tests.support.machines.relay import Relay
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat
from tests.support.openclaw.dreams import promotion
from tests.support.week import a_week_of_changes
from tests.support.window.values import REPAIRED_BY, report

# These end the window, open another, or are the system's own dialogs.
NOT_A_DIALOG = ("close", "quit", "practise", "openReceipt", "restore", "addFolder", "nextStep", "stop")
THOROUGH = (pytest.mark.thorough, pytest.mark.slow)


class Part(NamedTuple):
    walk: Callable
    opens: frozenset[str] = frozenset()  # the dialogs and banners that it answers for
    marks: tuple = ()


PARTS: dict[str, Part] = {}


def part(*opens, marks=()):
    return lambda walk: PARTS.setdefault(walk.__name__, Part(walk, frozenset(opens), marks))


def furnished(launch, agent):
    """A cut file and a tracked decision."""
    remote.no_containers(agent.home.folder / "bin")
    recipes.track(agent, path="memory/decisions.md")
    agent.write("MEMORY.md", recipes.long_memory())
    on_disk.index(agent)
    return launch()


def close(app):
    while app.dialog:
        app.dialog.reject()
        app.settle()


def show(app, given):
    agent = app.window.agent
    app.window.agent_list.adopt(agent, structs.replace(given, target=agent.target))
    app.settle()


def unfolded(menu, name):
    menu.popup(QPoint())
    yield name
    menu.close()


@part()
def states(launch, agent):
    app = launch()
    for state in STATES:
        reason = {State.SEARCH_UNAVAILABLE: Reason.SEARCH_OFF, State.RESTART_UNVERIFIED: Reason.NOT_CHECKED}
        unknown = {STATES[state].layer: reason[state]} if state in reason else None
        show(app, report(state, depth=Depth.RUNTIME, unknown=unknown))
        yield f"state-{state}"
    for depth in Depth:
        show(app, report(depth=depth))
        yield f"state-well-{depth}"
    said = (Exchange("May the catalogue be published?", "WAIT", True), Exchange("And now?", "GO", False))
    given = report(State.CONTINUITY_FAILED, depth=Depth.SESSION)
    show(app, structs.replace(given, details={**given.details, Layer.DECISION: Detail(exchanges=said)}))
    app.open_row(Layer.DECISION)
    app.click("showAnswers")
    yield "view-answers"
    show(app, structs.replace(report(), next_step=UiCommand.KEEP_CHECKED))
    yield "state-keep-checked"
    shown = app.window.agent
    app.window.agent_list.adopt(shown, None)
    yield "state-reading"
    app.window.agent_list.adopt(shown, None, "Memlight’s engine stopped.")
    yield "state-no-report"
    show(app, report())
    shown.step = "Asking OpenClaw what a new chat gets"
    app.window.agent_list.changed.emit(shown)
    yield "state-busy"


@part()
def reasons(launch, agent):
    app = launch()
    for reason in Reason:
        offered = {Layer.SEARCH: (REPAIRED_BY[reason],)} if reason in REPAIRED_BY else {}
        earlier = [State.MISSING_ON_DISK] * (reason is Reason.EARLIER_LAYER)
        show(app, report(*earlier, depth=Depth.RUNTIME, unknown={Layer.SEARCH: reason}, actions=offered))
        yield f"reason-{reason}"


@part("privacy", "untrackDialog", "questionDialog")
def page(launch, agent):
    app = furnished(launch, agent)
    yield "view-health"
    for layer in Layer:
        app.open_row(layer)
    app.click("technical")
    yield "view-lights-open"
    app.window.page.lights.close_rows()
    yield from unfolded(app.find(f"record-{recipes.DECISION.id}").menu(), "menu-record")
    app.change_record(recipes.DECISION.id, "untrack")
    yield "dialog-untrack"
    close(app)
    app.trace("t07l25")
    yield "view-trace-cut"
    app.click("neverForget")
    yield "dialog-question"
    app.yes()
    app.trace("Which pier does the ferry leave from?")
    app.click("neverForget")
    app.yes()
    yield "view-questions"
    app.trace("ferry pier")
    yield "view-trace-note"
    app.click("traceButton")
    yield "dialog-test-search"
    close(app)
    app.trace("words that are nowhere")
    yield "view-trace-nothing"
    app.window.page.end_trace()
    app.choose_session_kind(SessionKind.GROUP)
    yield "view-group-chat"


@part(
    *("saveReceiptDialog", "copyReportDialog", "addMachine", "settings", "forecast", "askingDialog"),
    *("safetyNetDialog", "helpDialog", "message"),
)
def menus(launch, agent):
    app = furnished(launch, agent)
    for number, title in enumerate(app.window.menuBar().actions()):
        yield from unfolded(title.menu(), f"menu-bar-{number}")
    yield from unfolded(app.window.watch.tray.contextMenu(), "menu-tray")
    for action in app.window.findChildren(QAction):
        name = action.objectName().removeprefix("menu-")
        if name != action.objectName() and name not in NOT_A_DIALOG and action.isEnabled():
            app.menu(name)
            yield f"dialog-{name}" if app.dialog else f"view-{app.window.page.tab}"
            close(app)
            app.click("health")


@part("tokenDialog", "eraseDialog", "receipt", "whichDate", "versions")
def errands(launch, agent):
    agent.write(
        "memory/rules.md", "## decision-90c1\n- Owner: Ops\n- Forbidden: Deploy\n- Expires: 03/04/2099\n"
    )
    app = furnished(launch, agent)
    app.window.commands.make(UiCommand.ENTER_TOKEN)
    yield "dialog-token"
    close(app)
    app.click("track-decision-90c1")
    yield "dialog-which-date"
    close(app)
    for name, open_ in (("safetyNet", partial(app.menu, "safetyNet")), ("history", app.open_history)):
        open_()
        app.click("erase")
        yield f"dialog-erase-{name}"
        close(app)
    unsigned = receipts.dumps(receipts.issue(app.report.diagnosis, app.window.agent_list.vault.signing_key()))
    signed = receipts.dumps(receipts.issue(app.report.diagnosis, bytes(32)))
    altered = signed.replace('"fail"', '"pass"')
    texts = {"unsigned": unsigned, "unchecked": signed, "refused": "{}", "intact": signed, "altered": altered}
    for name, text in texts.items():
        if name == "intact":
            app.window.agent_list.vault.signing_key = lambda create: bytes(32)
        app.window.commands.open_receipt(write(agent.home.folder / "receipt.json", text))
        app.settle()
        assert bool(app.dialog.findChildren(Lights)) is (name not in ("refused", "altered"))
        yield f"dialog-receipt-{name}"
        close(app)
    app.window.report_crash()
    yield "dialog-crash"
    close(app)
    app.window.commands.help(app.report.diagnosis[Layer.BOOTSTRAP])
    yield "dialog-help-state"
    close(app)
    app.window.commands.make(UiCommand.SHOW_CUT_MAP)
    app.settle()
    yield "view-cut"
    app.open_file("memory/harbour.md")
    app.point_at("ferry")
    yield "view-passage"
    yield from unfolded(app.find("passageMenu").menu(), "menu-passage")
    app.click("health")
    show(app, structs.replace(app.report, asks_about_versions=True))
    yield "view-banner-versions"


@part("repair", "undoDialog", "alarm")
def repairs(launch, agent):
    app = furnished(launch, agent)
    for action in (Action.RAISE_BUDGET, Action.CURATE_MEMORY):
        app.start_repair(Layer.BOOTSTRAP, action)
        yield f"dialog-{action}"
        close(app)
    agent.write("MEMORY.md", recipes.long_memory().encode("utf-16"))
    app.menu("checkAgain")
    app.press_main()
    yield "dialog-steps"
    app.yes()
    yield "dialog-result-unverified"
    for outcome, after in ((Outcome.REPAIRED, ()), (Outcome.NOT_REPAIRED, (State.UNREADABLE_TEXT,))):
        said = (
            STATES[State.UNREADABLE_TEXT].impact if after else STATES[State.UNREADABLE_TEXT].verification,
        )
        checked = structs.replace(report(*after, depth=Depth.RUNTIME), target=agent.target)
        app.dialog._show_result(RepairResult(outcome, checked, said, True, None))
        app.settle()
        yield f"dialog-result-{outcome}"
    app.click("undo")
    yield "dialog-undo-preview"
    app.dialog.set_page(steps := Steps())
    app.dialog.set_buttons(app.dialog.cancel_button("Stop"))
    for step in ("Saving a copy", "Making the change", "Asking OpenClaw what a new chat gets"):
        steps.add(step)
    yield "dialog-progress"
    app.dialog._undone(())
    yield "dialog-undone"
    close(app)
    agent.write("MEMORY.md", recipes.long_memory() + "- Written since.\n")
    app.menu("undo")
    yield "dialog-undo-conflict"
    close(app)
    write(agent.workspace.with_name("other") / "memory/harbour.md", "Another harbour.\n")
    agent.configure(workspace=str(agent.workspace.with_name("other")))
    app.wait_for(lambda: app.find_all("alarm") and app.verdict() is State.WRONG_WORKSPACE)
    yield "view-banner-alarm"
    app.start_repair(Layer.WORKSPACE, Action.MIGRATE_WORKSPACE)
    yield "dialog-folders"
    close(app)


@part("recallDialog", "discard")
def editing(launch, agent):
    clutter = promotion("2026-11-01", "user: ok thanks") + "- Key: sk-" + "or-v1-0123456789abcdef0123456789\n"
    agent.write("memory/shed.md", "- The shed key is under the heron.\n" * 3 + clutter)
    agent.write("memory/2026-01-05.md", "- The ferry leaves from pier two.\n")
    app = furnished(launch, agent)
    app.trace("ferry leaves")
    yield "view-rivals"
    app.open_file("memory/harbour.md")
    app.point_at("ferry")
    for name in ("outdated", "remember", "findLost", "recall"):
        close(app)
        app.begin(name)
        yield f"dialog-{name}"
    for name, by_age in (
        ("faded", (Tally(12, 9), Tally(12, 1, 31), Tally(12, 0, 91))),
        ("young", (Tally(3, 3),)),
    ):
        details = {**app.report.details, Layer.SEARCH: Detail(recall=Recall(by_age))}
        app.dialog._show(structs.replace(app.report, details=details))
        yield f"dialog-recall-{name}"
    close(app)
    app.click("review")
    yield "view-review"
    app.window.commands.make(UiCommand.SHOW_CUT_MAP)
    app.settle()
    app.click("editFile")
    yield "view-editor"
    app.find("draft").insertPlainText("Typed. ")
    for name, leave in (("draft", app.find("leaveDraft").click), ("quit", app.window.ask_to_quit)):
        leave()
        yield f"dialog-discard-{name}"
        close(app)


@part("askAgent")
def chats(launch, agent):
    chat = Chat(agent).says("Remember: the roofer is Ilse Brandt.").fails_to_edit("Roofer: Ilse Brandt")
    chat.answers("Saved.").says("Remember: the van is in bay twelve.").answers()
    app = furnished(launch, agent)
    chat.store("reset")
    app.trace("van bay")
    yield "view-story"
    app.click("askAgent")
    yield "dialog-ask-agent"
    app.dialog._show_answer(AgentAnswer("Where is the van?", "I do not know.", "It could search its notes."))
    yield "dialog-ask-agent-answer"
    app.dialog._before = AgentAnswer("Where is the van?", "I do not know.", "It could search its notes.")
    app.dialog._show_answer(
        AgentAnswer("Where is the van?", "In bay twelve.", "It was told where the note is.")
    )
    yield "dialog-ask-agent-twice"
    close(app)
    app.menu("changes")
    yield "view-unsaved"
    app.click("readChats")
    yield "view-unsaved-off"
    close(app)


@part("changeChat")
def changes(launch, agent):
    a_week_of_changes(agent)
    app = launch()
    app.click("changes")
    yield "view-changes"
    app.click("routine")
    app.window.views.changes.findChild(QScrollArea).verticalScrollBar().setValue(9999)
    yield "view-changes-routine"
    app.click("showChat")
    yield "dialog-change-chat"
    close(app)
    app.click("takeBack")
    yield "dialog-take-back"
    app.click("yes")
    yield "view-banner-edit"
    app.click("editDetails")
    yield "dialog-edit-result"
    close(app)
    app.click("keepAll")
    yield "view-changes-none"
    app.open_file("MEMORY.md")
    yield "view-page"
    app.choose("day", app.find("day").itemData(1))
    app.point_at("Tuesdays")
    yield "view-page-earlier"
    app.begin("remember")
    app.type_text(
        "Ben is allergic to peanuts.\nAnna eats meat.\nLikes short answers\nHas a dog, Pico\nLives in Porto"
    )
    yield "dialog-pasted-list"
    close(app)
    app.menu("help")
    app.find("helpWords").setText("group chat")
    yield "dialog-help-search"
    close(app)


@part()
def trust(launch, agent):
    app = furnished(launch, agent)
    agent.configure(bootstrapMaxChars=50_000)
    on_disk.trust_record(agent, "agent", agent.memory.read_text())
    agent.write("MEMORY.md", agent.memory.read_text().replace("t00l20", "t00l20, changed by hand,"), age=0)
    agent.configure(memory={"search": {"enabled": False}})
    app.menu("checkAgain")
    app.start_repair(Layer.BOOTSTRAP, Action.REVIEW_AND_TRUST)
    yield "dialog-trust-review"
    close(app)
    agent.write("MEMORY.md", recipes.long_memory(1))
    app.menu("checkAgain")
    app.press_main()
    yield "dialog-lost-text"
    close(app)
    app.open_history()
    yield "view-history-of-a-loss"
    app.trace("t07l25")
    yield "view-trace-lost"


@part()
def consents(launch, agent):
    on_disk.npm_install(agent.home.folder)
    app = launch()
    app.ask_openclaw()
    yield "dialog-test-note"
    close(app)
    app.window.commands.make(UiCommand.KEEP_CHECKED)
    app.settle()
    yield "dialog-automatic-offered"
    close(app)
    app.menu("automatic")
    app.yes()
    app.menu("automatic")
    yield "dialog-automatic-on"
    close(app)
    app.open_history()
    app.click("erase")
    app.yes()
    yield "view-history-empty"
    app.click("memory")
    app.click("review")
    yield "view-review-empty"


@part()
def search_first(launch, agent):
    on_disk.npm_install(agent.home.folder)
    agent.write("memory/2020-01-05.md", "- The ferry leaves from pier two.\n")
    on_disk.index(agent)
    app = launch()
    passage = TracedPassage("memory/2020-01-05.md", 1, 1, "- The ferry leaves from pier two.", None, "ferry")
    app.window.commands.make(Repair(Action.MARK_SUPERSEDED, None, passage))
    app.settle()
    assert app.find("continue")
    yield "dialog-search-first"
    close(app)


@part()
def no_engine(launch, agent):
    launch(command=["/bin/false"])
    yield "view-no-engine"


@part("practice", "banner")
def no_agent(launch, agent):
    agent.home.state.rename(agent.home.state.with_name("elsewhere"))
    app = launch()
    yield "view-no-agent"
    app.click("lookedIn")
    app.window.banners.notice("A repair was cut short. Everything is back as it was.")
    yield "view-banner-notice"
    program = on_disk.npm_install(agent.home.folder)
    app.click("lookAgain")
    yield "view-no-agent-yet"
    program.unlink()  # it could not index the samples
    app.click("practise")
    yield "view-practice"


@part("connect", "removeMachine", "farPath", marks=THOROUGH)
def machines(launch, agent):
    """Behind a real sshd on loopback. A login waits for its answers, so the window is never idle."""

    def until(condition):
        app.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def press(name, then):
        app.find(name).click()
        until(lambda: app.dialog and then in app.dialog.windowTitle())

    def unlock():
        app.find("secret").setText(remote.PASSPHRASE)
        app.find("yes").click()

    folder = agent.home.folder
    (there := folder / "there").mkdir()
    server = remote.Server(folder / "ssh", there, passphrase=remote.PASSPHRASE, known=False)
    with closing(server), closing(Relay(server.port)) as line, pytest.MonkeyPatch.context() as patch:
        server.start().install_memlight()
        server.lead_to(line.port)
        Container(folder, server.tools, server.tools, "/home/node", {})
        patch.setenv("HOME", str(server.desk))
        write((here := Home(server.desk)).workspace / "MEMORY.md", MEMORY)
        app = launch(structs.replace(here.services(), environ=server.environ))
        app.click("addMachine")
        app.click("yes")
        yield "dialog-machine-add"
        app.find("choices").setCurrentRow(0)
        app.find("yes").click()
        until(lambda: app.find_all("fingerprint"))
        yield "dialog-machine-fingerprint"
        press("yes", "Unlock")
        yield "dialog-machine-passphrase"
        unlock()
        until(lambda: app.find_all("choices"))
        yield "dialog-machine-where"
        app.find("choices").setCurrentRow(1)
        app.find("yes").click()
        until(lambda: not app.dialog and app.find_all("chooseFolder"))
        yield "view-machine-no-agent"
        for name in ("chooseFolder", "removeMachine"):
            app.click(name)
            yield f"dialog-machine-{name}"
            close(app)
        write(server.known_hosts, f"{remote.HOST} {remote.make_key(server.folder / 'earlier_key')}")
        line.cut()
        until(lambda: "posing" in app.text("explanation"))
        yield "view-machine-changed-key"
        press("connect", "Could not connect")
        yield "dialog-machine-failed"
        for wanted, prompt in (
            (PromptKind.SECRET, "ada@harbour's password:"),
            (PromptKind.CONSENT, "Allow use of key id_ed25519?"),
            (PromptKind.ELSEWHERE, "# To authenticate, visit: https://login.example.org/a/1f"),
        ):
            app.dialog._put(SshPrompt(wanted, prompt, lambda answer: None))
            yield f"dialog-machine-{wanted.name.lower()}"
        close(app)
        app.click("removeMachine")
        yield "dialog-machine-remove-unconnected"
        close(app)
        line.close()
        press("connect", "Could not connect")
        close(app)
        yield "view-machine-unreachable"


@part("backupDialog", "restoreDialog", "updateDialog", "backup", "update")
def backups_and_updates(launch, agent):
    home, folder = agent.home, agent.home.folder / "Backups"
    repair_recipes.before_an_update(backups.lived_in(agent))
    agent.write("memory/wifi.md", "- The wifi password is Tr0ub4dor&3x\n")
    agent.write("TOOLS.md", f"- {backups.CAMERA}\n")
    home.configure({"agents": {"list": [{"id": "main", "name": "Ada"}, {"id": "ben", "name": "Ben"}]}})
    write(home.state / "workspace-ben/MEMORY.md", MEMORY)
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home.folder))
        app = launch()
        app.click("backUp")
        yield "dialog-backup"
        app.click("weeklyBackup")
        app.pick_path(agent.workspace)
        yield "dialog-backup-refused"
        app.click("again")
        app.click("weeklyBackup")
        app.pick_path(folder)
        yield "dialog-backup-made"
        close(app)
        app.menu("forecastUpdate")
        yield "dialog-update-forecast"
        close(app)
        (made,) = folder.rename(folder.with_name("Unplugged")).iterdir()
        backup_schedule().set(last_at=(then := datetime.now(UTC) - timedelta(9)), last_whole_at=then)
        app.window.commands.backups.make_if_due()
        on_disk.npm_install(home.folder)
        on_disk.index(agent).home.configure({"agents": {"list": None}})
        app.menu("checkAgain")
        close(app)
        app.wait_for(lambda: app.find_all("showUpdate"))
        assert "is not there" in app.text("backup")
        yield "view-update-and-overdue"
        app.click("showUpdate")
        yield "dialog-update-review"
        close(app)
        agent.write("MEMORY.md", "# Memory\n\n## Ben\n\n- Birthday on 4 May.\n")
        app.window.commands.restore(made)
        app.settle()
        yield "dialog-restore"
        app.click("restore")
        yield "dialog-restore-preview"
        close(app)


def dismissible_loss(agent):
    agent.write("MEMORY.md", recipes.long_memory(4))
    agent.check(Depth.FILES)
    agent.write("MEMORY.md", MEMORY)


# The repairs that change no file of the owner's.
SET_UPS = repair_recipes.RECIPES | {
    Action.CONFIRM_WORKSPACE: recipes.wrong_workspace,
    Action.DECLARE_NO_MEMORY: recipes.missing,
    Action.ACCEPT_RECORD: recipes.record_changed,
    Action.ACCEPT_GROUP_SEARCH: recipes.serves_a_group,
    Action.DISMISS_NOTES: recipes.ignored_notes,
    Action.DROP_FOLDER: repair_recipes.unlisted_folder,
    Action.DISMISS_LOSS: dismissible_loss,
    Action.SYNC_INDEX: lambda agent: agent.write("memory/boat.md", "The dinghy is red.\n"),
    Action.REBUILD_INDEX: lambda agent: agent.configure(memory={"search": {"model": "other"}}),
    Action.RESTART_GATEWAY: lambda agent: None,
    Action.LET_NOTES_FADE: repair_recipes.in_a_note,
}
# Only what OpenClaw answers, or an older release, has these offered.
NOT_OFFERED = (
    Action.CLOSE_LEAK,
    Action.KEEP_PASSAGE,
    Action.MARK_SUPERSEDED,
    Action.RESTART_GATEWAY,
    Action.USE_KEYWORD_SEARCH,
)


def preview(action, launch, agent):
    on_disk.npm_install(agent.home.folder)
    SET_UPS[action](on_disk.index(agent))
    app = launch()
    if (first := leading(app.report.diagnosis)) and first.state in STATES:
        app.open_row(first.layer)
        yield f"light-{first.state}"
    record = app.report.records[0].tracked.id if app.report.records else None
    choices = repair_recipes.TYPED.get(action) or Choices(record_id=record)
    app.window.commands.make(Repair(action, record, choices=choices))
    app.settle()
    if action in NOT_OFFERED:
        yield "dialog-refused"
        app.dialog._preview(RepairStart(app.report, preview_of(repair_recipes.planned(agent, action), 0)))
    assert app.find("yes")
    yield f"repair-{action}"
    close(app)


PARTS |= {action.value: Part(partial(preview, action), marks=THOROUGH) for action in Action}
