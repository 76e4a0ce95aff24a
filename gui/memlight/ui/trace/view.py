"""Follows the words in the box: local matches at once, then the chosen passage's way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from memlight.api.tracing import Match
from memlight.engine.trace.following import Finder, Trace, keep_watching, privacy_notice, trace
from memlight.model.language import _, ngettext
from memlight.model.vocabulary import Depth, State
from memlight.model.work import Job
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.looks import Shape
from memlight.ui.moves import Errand, Move, title_of
from memlight.ui.shapes import ShapeView
from memlight.ui.trace.matches import Matches
from memlight.ui.trace.way import moves_for, summed_up, way
from memlight.ui.widgets import STRETCH, Button, Part, Slot, busy_bar, column, label, panel, row
from memlight.ui.work import Task

_MOST_MATCHES = 20
_PAUSE_MS = 150
# Not in a memory file of this agent's, so there is nothing to watch until it is repaired.
_OUT_OF_REACH = (State.WRONG_WORKSPACE, State.MISSING_ON_DISK, State.NOTES_IGNORED)


class TraceView(QWidget):
    """It holds the text of every memory file, so it lives only while there are words in the box."""

    moved = Signal(object)
    left = Signal()
    tracked = Signal()

    def __init__(self, board: Board, agent: Agent) -> None:
        super().__init__()
        self._board, self._agent = board, agent
        self._finder: Finder | None = None
        self._words = ""
        self._picked: Match | None = None
        self._finding: Task | None = None
        self._tracing: Task | None = None
        self._searched = False  # what is shown rests on a real search
        self._basis = self._basis_now()
        self.result: Trace | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._trace)
        self._count = label(_("Looking through the memory files…"), muted=True, name="matchCount")
        self.matches = Matches()
        self.matches.hide()
        self.matches.chosen.connect(self._trace)
        self._answer = Slot()
        back = Button(_("Back to the lights"), self.left.emit, kind="link", name="leaveTrace")
        self.setLayout(column(row(self._count, back, grow=0), self.matches, 12, self._answer, gap=4))
        board.changed.connect(self._follow)

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    def look_for(self, words: str, picked: Match | None = None) -> None:
        self._words, self._picked = words, picked
        self._stop_tracing()
        self._answer.setEnabled(False)
        if self._finding is None:
            self._find()

    def stop(self) -> None:
        self._board.changed.disconnect(self._follow)
        self._stop_tracing()
        self._finder = None
        if self._finding:
            self._finding.abandon()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _stop_tracing(self) -> None:
        self._pause.stop()
        if self._tracing:
            self._tracing.abandon()

    def _basis_now(self) -> tuple[object, ...]:
        diagnosis = self._agent.report.diagnosis if self._agent.report else None
        lights = [(each.state, each.reason) for each in diagnosis.findings] if diagnosis else None
        return self._agent.target, diagnosis and diagnosis.snapshot, self._agent.repairs, lights

    def _follow(self, agent: Agent) -> None:
        if agent is not self._agent or agent.in_repair or agent.report is None:
            return
        before, self._basis = self._basis, self._basis_now()
        # A search can move the lights by itself, which is no reason to throw its answer away.
        weighed = slice(-1 if self._searched else None)
        if before[weighed] != self._basis[weighed]:
            self.look_for(self._words)

    def _find(self) -> None:
        """One at a time: words that were typed meanwhile are looked for next."""
        asked, finder = (self._words, self._picked), self._finder
        services, target = self._board.services, self._agent.target

        def find(job: Job) -> tuple[Finder, tuple[Match, ...]]:
            current = finder if finder is not None and finder.is_current() else Finder(services, target)
            return current, (asked[1],) if asked[1] else current.matches(asked[0], _MOST_MATCHES)

        def found(result: tuple[Finder, tuple[Match, ...]]) -> None:
            self._finding, (self._finder, matches) = None, result
            self._show_matches(matches)
            if asked == (self._words, self._picked):
                self._pause.start()
            else:
                self._find()

        def refused(message: str) -> None:
            self._finding = None
            self._show_matches(())
            self._show_refusal(message)

        self._finding = self._board.worker.start(find, found, refused)

    def _show_matches(self, matches: tuple[Match, ...]) -> None:
        count = ngettext("{n} passage matches.", "{n} passages match.", len(matches))
        if len(matches) == _MOST_MATCHES:
            count = _("The {n} best matches.")
        count = (
            _("The lines that you picked.")
            if self._picked
            else count
            if matches
            else _("No passage matches.")
        )
        self._count.setText(count.format(n=len(matches)))
        self.matches.show_matches(matches)
        self.matches.setVisible(bool(matches))

    def _trace(self, depth: Depth = Depth.FILES) -> None:
        self._stop_tracing()
        self._searched = depth is not Depth.FILES
        work = partial(
            trace, self._board.services, self._agent.target, self._words, self.matches.match, depth
        )
        step = self._show_progress() if self._searched else lambda words: None
        self._tracing = self._board.worker.start(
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
        stop = Button(_("Stop"), self._cancel_search, name="stopTrace")
        progress = row(column(STRETCH, step, busy_bar(), STRETCH, gap=3), stop, gap=16, grow=0)
        sentence = _("OpenClaw searches for your words, as the agent would.")
        self._put(
            Shape.WAITING,
            _("Testing the search"),
            sentence,
            progress,
            card=way(self.result) if self.result else None,
        )
        return step.setText

    def _cancel_search(self) -> None:
        if self._tracing:
            self._tracing.cancel()

    def _show(self, result: Trace) -> None:
        self.result = result
        buttons = [self._button(move, first=not place) for place, move in enumerate(moves_for(result))]
        if result.match and result.verdict not in _OUT_OF_REACH:
            buttons.append(Button(_("Keep watching this…"), self._ask_to_watch, name="keepWatching"))
        # Their titles are sentences, and the window may be narrow.
        per_line = (
            3 if sum(button.sizeHint().width() + 40 for button in buttons[:3]) < self.width() - 50 else 2
        )
        lines = [row(*buttons[at : at + per_line], STRETCH) for at in range(0, len(buttons), per_line)]
        below = [column(*lines)] if lines else []
        self._put(*summed_up(result), result.sentence, *below, card=way(result) if result.match else None)

    def _button(self, move: Move, *, first: bool) -> Button:
        act: Callable[[], object]
        title, act = title_of(move), partial(self.moved.emit, move)
        if move is Errand.ASK:
            title, act = _("Test the search…"), self._ask_to_search
        button = Button(title, act, kind="accent" if first else "plain")
        button.setObjectName("traceButton" if first else "traceOther")
        return button

    def _with_notice(self, then: Callable[[str | None], object]) -> None:
        services, target = self._board.services, self._agent.target
        self._stop_tracing()  # a double click asks twice
        self._tracing = self._board.worker.start(
            lambda job: privacy_notice(services, target), then, self._show_refusal
        )

    def _ask_to_search(self) -> None:
        def say_where(notice: str | None) -> None:
            what = _("OpenClaw will search for “{words}”.").format(words=self._words)
            where = f"{notice or _('The words stay on this computer.')} {_('No chat model is called.')}"
            search = partial(self._trace, Depth.RUNTIME)
            title = _("Before testing the search")
            ask(
                self.window(),
                "privacy",
                title,
                label(what),
                label(where),
                yes=_("Test the search"),
                then=search,
            )

        self._with_notice(say_where)

    def _ask_to_watch(self) -> None:
        board, agent, words, window = self._board, self._agent, self._words, self.window()
        match = self.result.match if self.result else None
        assert match

        def watched(record: object) -> None:
            board.refresh(agent)
            self.tracked.emit()

        def watch() -> None:
            self._tracing = board.worker.start(
                lambda job: keep_watching(board.services, agent.target, match, words),
                watched,
                partial(tell, window, _("This passage cannot be watched")),
            )

        def say_where(notice: str | None) -> None:
            what = _(
                "Every check will look whether the passage is still there and still reaches the agent. "
                "“Ask OpenClaw” will also search for “{words}”."
            )
            lines = [label(line) for line in (what.format(words=words), notice) if line]
            ask(
                window, "privacy", _("Keep watching this passage"), *lines, yes=_("Keep watching"), then=watch
            )

        self._with_notice(say_where)
