"""Follows the words in the box: local matches at once, then the chosen passage's way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from memlight.api.chats import AgentAnswer, AskAgent
from memlight.api.memory import Match
from memlight.api.next_steps import NextStep, UiCommand
from memlight.api.traces import (
    MOST_MATCHES,
    EndTrace,
    FindPassages,
    FullTrace,
    Matches,
    TraceResult,
    TraceWords,
)
from memlight.model.language import _, ngettext
from memlight.model.vocabulary import Depth
from memlight.ui.dialogs.sheet import ask
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import NO_TASK, Task
from memlight.ui.trace.ask_dialog import AskDialog
from memlight.ui.trace.conflicts import ConflictingPassages
from memlight.ui.trace.matches import MatchList
from memlight.ui.trace.result import summed_up, way
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, busy_bar, column, label, panel, row
from memlight.ui.widgets.chat_story import afterword, story
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.findings import title_of
from memlight.ui.wording.looks import Shape

_PAUSE_MS = 150


class TraceView(QWidget):
    """The trace of the typed words. It lives only while there are some: the engine holds text for it."""

    moved = Signal(object)
    left = Signal()
    question_wanted = Signal(Match, str)

    def __init__(self, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__()
        self._agent_list, self._agent = agent_list, agent
        self._privacy: str | None = None
        self._words = ""
        self._question = ""  # as the owner put it in a chat
        self._replies: dict[object, AgentAnswer] = {}  # by how things stood when each was given
        self._picked: Match | None = None
        self._finding: Task | None = None
        self._tracing = NO_TASK
        self._searched = False  # what is shown rests on a real search
        self._basis = self._basis_now()
        self.result: TraceResult | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._trace)
        self._count = label(_("Looking through the memory files…"), muted=True, name="matchCount")
        self.matches = MatchList()
        self.matches.hide()
        self.matches.chosen.connect(self._trace)
        self._answer, self._conflicts = Slot(), ConflictingPassages()
        self._conflicts.moved.connect(self.moved)
        back = Button(_("Back"), self.left.emit, kind="link", name="leaveTrace")
        self.setLayout(
            column(row(self._count, back, grow=0), self.matches, 12, self._conflicts, self._answer, gap=4)
        )
        agent_list.changed.connect(self._follow)

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    def look_for(self, words: str, picked: Match | None = None) -> None:
        if words != self._words:
            self._replies.clear()
        self._words, self._picked = words, picked
        self._stop_tracing()
        self._answer.setEnabled(False)
        if self._finding is None:
            self._find()

    def search_by_meaning(self) -> None:
        """For Enter: has OpenClaw search too, once the owner has agreed."""
        if self.result and UiCommand.ASK in self.result.moves and self._answer.isEnabled():
            self._ask_to_search()

    def stop(self) -> None:
        self._agent_list.changed.disconnect(self._follow)
        self._stop_tracing()
        if self._finding:
            self._finding.abandon()
        self._agent_list.worker.start(EndTrace(), lambda nothing: None, lambda cause: None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _stop_tracing(self) -> None:
        self._pause.stop()
        self._tracing.abandon()

    def _basis_now(self) -> tuple[object, ...]:
        diagnosis = self._agent.report.diagnosis if self._agent.report else None
        lights = [(each.state, each.reason) for each in diagnosis.findings] if diagnosis else None
        return self._agent.target, diagnosis and diagnosis.snapshot, self._agent.repairs, lights

    def _follow(self, agent: AgentState) -> None:
        if agent is not self._agent or agent.in_repair or agent.report is None:
            return
        before, self._basis = self._basis, self._basis_now()
        # A search can move the lights by itself, which is no reason to throw its answer away.
        weighed = slice(-1 if self._searched else None)
        if before[weighed] != self._basis[weighed]:
            self.look_for(self._words)

    def _find(self) -> None:
        """Runs one search at a time. Words that were typed meanwhile are looked for next."""
        asked = self._words, self._picked

        def found(result: Matches) -> None:
            self._finding, self._privacy = None, result.privacy
            self._show_matches(*(((asked[1],), ()) if asked[1] else (result.best_first, result.close)))
            if asked == (self._words, self._picked):
                self._pause.start()
            else:
                self._find()

        def refused(message: str) -> None:
            self._finding = None
            self._show_matches((), ())
            self._show_refusal(message)

        self._finding = self._agent_list.worker.start(
            FindPassages(self._agent.target, self._words), found, refused
        )

    def _show_matches(self, matches: tuple[Match, ...], close: tuple[Match, ...]) -> None:
        count = ngettext("{n} passage matches.", "{n} passages match.", len(matches))
        if len(matches) == MOST_MATCHES:
            count = _("The {n} best matches.", n=len(matches))
        if self._picked:
            count = _("The lines that you picked.")
        elif not matches:
            count = (
                _("The closest passages. Choose one to trace it.") if close else _("No passage comes close.")
            )
        elif close:
            count += " " + _("The paler ones only come close.")
        self._count.setText(count)
        self.matches.show_matches(matches, close)

    def _trace(self, depth: Depth = Depth.FILES) -> None:
        self._stop_tracing()
        self._searched = depth is not Depth.FILES
        work = TraceWords(self._agent.target, self._words, self.matches.match, depth)
        step = self._show_progress() if self._searched else lambda words: None
        self._tracing = self._agent_list.worker.start(
            work, self._show, self._show_refusal, cancelled=self._trace, step=step
        )

    def _put(
        self, shape: Shape, title: str, sentence: str, *below: Part, card: QWidget | None = None
    ) -> None:
        words = column(
            label(title, scale=1.35, strong=True, name="traceVerdict"),
            label(sentence, muted=True, name="traceSentence"),
            *([8, *below] if below else []),
            gap=4,
        )
        verdict = row(column(ShapeView(36, shape), STRETCH), words, gap=14, grow=1)
        focused = self.focusWidget()
        had_focus = focused is not None and focused.hasFocus() and self._answer.isAncestorOf(focused)
        self._answer.setEnabled(True)
        self._answer.put(panel(column(verdict, *([card] if card else []), gap=18)))
        if had_focus:
            self.matches.setFocus()

    def _show_refusal(self, message: str) -> None:
        self.result = None
        self._put(Shape.UNKNOWN, _("This cannot be traced"), message)

    def _show_progress(self) -> Callable[[str], None]:
        step = label(_("Starting"), name="step")
        stop = Button(_("Stop"), lambda: self._tracing.cancel(), name="stopTrace")
        progress = row(column(STRETCH, step, busy_bar(), STRETCH, gap=3), stop, gap=16, grow=0)
        sentence = _("OpenClaw searches for your words, as the agent would.")
        card = way(self.result) if self.result else None
        self._put(Shape.WAITING, _("Testing the search"), sentence, progress, card=card)
        return step.setText

    def _show(self, whole: FullTrace) -> None:
        self.result = result = whole.ways[0]
        heard, saving, self._question = whole.heard, whole.remember, whole.heard.question
        self._conflicts.show_trace(whole, self._words)
        if self._searched and not result.match:
            self._show_matches((), whole.close)
        steps = (saving, *result.moves) if whole.chat_leads and result.match else result.moves
        buttons = [self._button(move, first=not place) for place, move in enumerate(steps)]
        buttons.append(Button(_("Ask the agent…"), self._ask_the_agent, name="askAgent"))
        if result.match and result.can_be_watched:
            add = partial(self.question_wanted.emit, result.match, "" if self._picked else self._words)
            buttons.append(Button(_("Never forget this…"), add, name="neverForget"))
        # Their titles are sentences, and the window may be narrow.
        per_line = (
            3 if sum(button.sizeHint().width() + 40 for button in buttons[:3]) < self.width() - 50 else 2
        )
        lines = [row(*buttons[at : at + per_line], STRETCH) for at in range(0, len(buttons), per_line)]
        below = [column(*lines)] if lines else []
        (shape, title), sentence = summed_up(result, is_gone=bool(whole.lost or heard.story)), result.sentence
        if heard.story and saving in result.moves:
            title = heard.title
            sentence = _("It is in none of the agent’s files, so a new chat does not know it.")
        elif whole.chat_leads:
            shape, title = Shape.WARN, heard.title
            sentence = _("The files have something on this, but not what was said last.")
        also: list[Part] = []
        if heard.unsaved and saving not in steps:
            save = Button(title_of(saving), partial(self.moved.emit, saving), name="rememberSaid")
            also = [4, row(save, STRETCH)]
        layers = [way(result)] if result.match else []
        cards = [*story(heard, *also), *layers, *afterword(heard, self.moved.emit)]
        self._put(shape, title, sentence, *below, card=panel(column(*cards, gap=18)) if cards else None)

    def _ask_the_agent(self) -> None:
        match, now = self.result.match if self.result else None, self._basis_now()[1:3]
        asked = AskAgent(
            self._agent.target, self._question, match.path if match and not match.folder else None
        )
        before = next((reply for then, reply in reversed(self._replies.items()) if then != now), None)
        keep = partial(self._replies.__setitem__, now)
        AskDialog(self.window(), self._agent_list, asked, before, keep).open()

    def _button(self, move: NextStep, *, first: bool) -> Button:
        act: Callable[[], object]
        title, act = title_of(move), partial(self.moved.emit, move)
        if move is UiCommand.ASK:
            title = title if self.result and self.result.match else _("Search by meaning…")
            act = self._ask_to_search
        button = Button(title, act, kind="accent" if first else "plain")
        button.setObjectName("traceButton" if first else "traceOther")
        return button

    def _ask_to_search(self) -> None:
        what = _("OpenClaw will search for “{words}”.", words=self._words)
        where = f"{self._privacy or _('The words stay on this computer.')} {_('No chat model is called.')}"
        title, search = _("Before the check"), partial(self._trace, Depth.RUNTIME)
        ask(self.window(), "privacy", title, label(what), label(where), yes=_("Check"), then=search)
