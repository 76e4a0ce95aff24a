"""One agent: the verdict, the main button, the eight lights and the tracked records."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from memlight.api.next_steps import NextStep, Repair, UiCommand
from memlight.model.language import _
from memlight.model.vocabulary import SessionKind
from memlight.ui.health.lights import Lights
from memlight.ui.health.records import Records
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets import measures as size
from memlight.ui.widgets.basic import (
    GUTTER,
    STRETCH,
    Button,
    SearchBox,
    Slot,
    busy_bar,
    column,
    label,
    named,
    order_tabs,
    panel,
    row,
    rule,
    scrolling,
)
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.widgets.tabs import Tab, Tabs
from memlight.ui.wording.findings import SESSION_KINDS, provenance, title_of
from memlight.ui.wording.headline import is_needed

_HINT = _("What did it forget? Type a few words")


class AgentPage(QWidget):
    moved = Signal(object)
    session_kind_chosen = Signal(object)
    tab_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._agent: AgentState | None = None
        self._checking_again = False
        self.main_step: NextStep = UiCommand.CHECK_AGAIN
        self.lights = Lights()
        self.lights.moved.connect(self.moved)
        self.lights.opened.connect(self._reveal)
        self.records = Records()
        self.records.moved.connect(self.moved)
        gap = size.BELOW_VERDICT
        self._diagnosis = panel(column(self._verdict(), gap, self.lights, gap, self.records, gap=0))
        self._trace = Slot()
        content = panel(column(self._diagnosis, self._trace, STRETCH, gap=0))
        content.setMaximumWidth(size.WIDEST)
        margins = (size.PAGE_MARGIN, size.ABOVE_VERDICT, size.PAGE_MARGIN - GUTTER, 20)
        self._scroll = scrolling(panel(row(content, margins=margins)))
        edge = rule()
        edge.hide()
        self._scroll.verticalScrollBar().valueChanged.connect(lambda top: edge.setVisible(top > 0))
        self.tab = Tab.HEALTH
        self._view: QWidget | None = None  # that of another tab than Health
        self._views = row(margins=(size.PAGE_MARGIN, size.ABOVE_VERDICT, 26, 16))
        self._others = panel(self._views)
        self._others.hide()
        top = self._top_bar()
        self._health = panel(column(edge, self._scroll, rule(), self._footer(), gap=0))
        self.setLayout(column(top, self._health, self._others, gap=0))
        self._clock = QTimer(self, interval=30_000)
        self._clock.timeout.connect(self._show_age)
        self._clock.start()

    def _top_bar(self) -> QWidget:
        self._name = label(strong=True, wrap=False, name="agentName")
        self._kind = named(QComboBox(), "sessionKind")
        self._kind.setProperty("kind", "quiet")
        self._kind.setAccessibleName(_("Kind of chat to check"))
        self._kind.setToolTip(_("The kind of chat to check. Shared ones go without private memory."))
        self._kind.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for kind, title in SESSION_KINDS.items():
            self._kind.addItem(title, kind.value)
        self._kind.activated.connect(
            lambda: self.session_kind_chosen.emit(SessionKind(self._kind.currentData()))
        )
        self.words = named(SearchBox(_HINT), "words", _("Trace a memory"))
        self._tabs = Tabs()
        self._tabs.chosen.connect(self.tab_wanted)
        bar = panel(row(self._name, 10, self._tabs, STRETCH, self.words, gap=6))
        bar.setMaximumWidth(size.WIDEST)
        bar.setFixedHeight(size.control_height())
        return panel(row(bar, margins=size.TOP_BAR_MARGINS))

    def _verdict(self) -> QWidget:
        self._shape = ShapeView(size.VERDICT_SHAPE)
        self._sentence = label(scale=size.SENTENCE_SCALE, strong=True, name="verdict")
        self._explanation = label(scale=size.EXPLANATION_SCALE, muted=True, name="explanation")
        self._main = Button("", lambda: self._make(self.main_step), kind="accent", name="mainButton")
        again = UiCommand.CHECK_AGAIN
        self._again = Button(title_of(again), lambda: self._make(again), name="checkAgain")
        self._other = Button("", lambda: self._make(self._other_step or self.main_step), name="otherStep")
        self._other_step: Repair | None = None
        self._other.hide()
        self._checked = label(muted=True, name="checked")
        self._buttons = panel(row(self._main, self._other, self._again, 4, self._checked, grow=4))
        self._buttons.setFixedHeight(size.control_height())
        self._step = label(name="step")
        self.stop = Button(_("Stop"), name="stop")
        self._progress = panel(
            row(column(STRETCH, self._step, busy_bar(), STRETCH, gap=3), self.stop, gap=16, grow=0)
        )
        self._progress.hide()
        parts = (self._sentence, self._explanation, size.ABOVE_BUTTONS, self._buttons, self._progress)
        shape, words = column(size.ABOVE_SHAPE, self._shape, STRETCH), column(*parts, gap=size.BETWEEN_LINES)
        return panel(row(shape, words, gap=size.BESIDE_SHAPE, grow=1))

    def _footer(self) -> QWidget:
        self._provenance = label(scale=0.92, muted=True, name="provenance")
        self.copy_report = Button(_("Copy report…"), kind="link", name="copyReport")
        self.save_receipt = Button(_("Save receipt…"), kind="link", name="saveReceipt")
        links = (self._kind, self.copy_report, self.save_receipt)
        return panel(row(self._provenance, *links, margins=(size.PAGE_MARGIN, 8, 26, 10), grow=0))

    @property
    def trace(self) -> QWidget | None:
        return self._trace.content

    def show_trace(self, view: QWidget | None) -> None:
        """Shows a trace in place of the diagnosis, so that there is still one verdict."""
        self._diagnosis.setVisible(view is None)
        self._trace.put(view)
        self._arrange()
        self._scroll.verticalScrollBar().setValue(0)

    def show_tab(self, tab: Tab, view: QWidget | None) -> None:
        """Shows a tab. The view that is left stays alive, hidden, so that its draft is not lost."""
        if self._view and self._view is not view:
            self._view.hide()
        if view:
            view.setMaximumWidth(size.WIDEST)
            self._views.addWidget(view)
            view.show()
        self.tab, self._view = tab, view
        self._tabs.show_tab(tab)
        self._arrange()
        if view:
            order_tabs(self.window())

    def _arrange(self) -> None:
        """Shows the trace if there is one, or else the chosen tab."""
        is_health = self.tab is Tab.HEALTH or self.trace is not None
        self._health.setVisible(is_health)
        self._others.setVisible(not is_health)

    def begin_trace(self, hint: str = "") -> None:
        self.words.setPlaceholderText(hint or _HINT)
        self.words.setFocus()
        self.words.selectAll()

    def end_trace(self) -> None:
        self.begin_trace()
        self.words.clear()

    def reveal_records(self) -> None:
        self.tab_wanted.emit(Tab.HEALTH)
        self.end_trace()
        QTimer.singleShot(200, self, lambda: self._scroll.ensureWidgetVisible(self.records, 0, 8))

    def take_next_step(self) -> None:
        button = self.trace.findChild(Button, "traceButton") if self.trace else self._main
        if button and button.isVisible():
            button.click()

    def show_agent(self, agent: AgentState) -> None:
        if agent is not self._agent:
            self.words.clear()
            self.lights.close_rows()
            self.records.show_found(())
            self._scroll.verticalScrollBar().setValue(0)
        self._agent = agent
        report, verdict, busy = agent.report, agent.verdict, agent.step is not None
        metrics = self._name.fontMetrics()
        self._name.setText(metrics.elidedText(agent.name, Qt.TextElideMode.ElideRight, size.LONGEST_NAME))
        self._kind.setCurrentIndex(list(SessionKind).index(agent.target.session_kind))
        self._kind.setEnabled(not busy)
        self._tabs.show_count(agent.new_changes)
        self._shape.show_shape(verdict.shape)
        self._shape.setAccessibleName(verdict.word)
        self._sentence.setText(verdict.sentence)
        self._explanation.setText(verdict.explanation)
        self.main_step = report.next_step if report else UiCommand.CHECK_AGAIN
        self._main.setText(title_of(self.main_step))
        self._main.set_kind("accent" if (is_needed(report) if report else agent.problem) else "plain")
        self._again.setVisible(self._main.text() != self._again.text())
        self._other_step = report.other_step if report else None
        self._other.setText(title_of(self._other_step) if self._other_step else "")
        self._other.setVisible(self._other_step is not None)
        self._step.setText(_("{step}…", step=(agent.step or "").rstrip("….")))
        self._swap_buttons(busy)
        self.lights.show_report(report, busy=busy, failed=agent.problem is not None)
        self.records.show_rows(*((report.records, report.questions_summary) if report else ((), "")))
        self.records.setEnabled(report is not None and not busy)
        self.copy_report.setEnabled(report is not None)
        self.save_receipt.setEnabled(report is not None)
        self._show_age()
        if report and self._checking_again:
            # A check that finds the same would otherwise look like a click that did nothing.
            self._checking_again = False
            self._checked.setText(_("Checked."))
            QTimer.singleShot(2500, self._checked, self._checked.clear)

    def _make(self, move: NextStep) -> None:
        self._checking_again = move is UiCommand.CHECK_AGAIN
        self.moved.emit(move)

    def _reveal(self, opened: QWidget) -> None:
        QTimer.singleShot(30, opened, lambda: self._scroll.ensureWidgetVisible(opened, 0, 8))

    def _swap_buttons(self, busy: bool) -> None:
        leaving, coming = (self._buttons, self._progress) if busy else (self._progress, self._buttons)
        focused = self.focusWidget()
        had_focus = focused is not None and focused.hasFocus() and leaving.isAncestorOf(focused)
        leaving.hide()
        coming.show()
        if had_focus:
            (self.stop if busy else self._main).setFocus()

    def _show_age(self) -> None:
        report = self._agent.report if self._agent else None
        self._provenance.setText(provenance(report.diagnosis) if report else "")
