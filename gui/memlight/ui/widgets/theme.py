"""Light and dark colours, and the one style sheet that is filled from them."""

from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from memlight.bundled import ICONS


class Colours(NamedTuple):
    window: str
    sidebar: str
    card: str
    well: str
    line: str
    edge: str
    hover: str
    selected: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    link: str
    notice: str
    good: str
    warn: str
    bad: str
    neutral: str


LIGHT = Colours(
    window="#F8F9FB",
    sidebar="#EEF0F4",
    card="#FFFFFF",
    well="#F5F6F9",
    line="#E3E6EB",
    edge="#C9CED6",
    hover="#F1F3F7",
    selected="#DCE1EE",
    text="#1B2028",
    muted="#5A6470",
    faint="#9AA3AE",
    accent="#4058D6",
    accent_hover="#354BC0",
    link="#3850CC",
    notice="#EBEFFD",
    good="#0B8060",
    warn="#B87A00",
    bad="#A51D2D",
    neutral="#66707C",
)
DARK = Colours(
    window="#1B1E23",
    sidebar="#15171B",
    card="#24282E",
    well="#1D2025",
    line="#32373F",
    edge="#4A515C",
    hover="#2C3138",
    selected="#2D3340",
    text="#E9ECF1",
    muted="#A3ACB8",
    faint="#69727E",
    accent="#4C64E0",
    accent_hover="#435AD2",
    link="#9DB0FF",
    notice="#262D47",
    good="#4FD1A5",
    warn="#F5C542",
    bad="#F0645A",
    neutral="#9AA4B0",
)

_SHEET = Template("""
QLabel[tone="muted"] { color: $muted; }
QFrame[kind="card"] { background: $card; border: 1px solid $line; border-radius: 10px; }
QFrame[kind="notice"] { background: $notice; border-radius: 8px; }
QFrame[kind="rule"] { background: $line; }
QFrame#sidebar { background: $sidebar; border-right: 1px solid $line; }
QScrollArea { border: none; }
QPushButton { background: $card; border: 1px solid $edge; border-radius: 7px; padding: 7px 15px; outline: 0; }
QPushButton:hover { background: $hover; }
QPushButton:pressed { background: $selected; }
QPushButton:focus { border: 2px solid $link; padding: 6px 14px; }
QPushButton:disabled { color: $faint; border-color: $line; }
QPushButton::menu-indicator { width: 0; }
QPushButton[kind="accent"] { background: $accent; border-color: $accent; color: white; font-weight: 600; }
QPushButton[kind="accent"]:hover { background: $accent_hover; }
QPushButton[kind="accent"]:focus { border-color: $text; text-decoration: underline; }
QPushButton[kind="accent"]:disabled { background: $line; border-color: $line; color: $faint; }
QPushButton[kind="link"] { background: none; border: 2px solid transparent; color: $link; padding: 3px 4px; }
QPushButton[kind="link"]:hover { background: $notice; }
QPushButton[kind="link"]:focus { border-color: $link; }
QPushButton[kind="link"]:disabled { color: $faint; }
QPushButton[kind="tab"] { background: none; border: 2px solid transparent; color: $muted; padding: 5px 10px; }
QPushButton[kind="tab"]:hover { background: $hover; }
QPushButton[kind="tab"]:checked { background: $selected; color: $text; }
QPushButton[kind="tab"]:focus { border-color: $link; }
QLineEdit, QComboBox, QDateEdit {
    background: $card; border: 1px solid $edge; border-radius: 7px; padding: 6px 9px; }
QLineEdit:focus, QComboBox:focus, QDateEdit:focus { border: 2px solid $link; padding: 5px 8px; }
QLineEdit[kind="search"] {
    background: $card url("$controls/search.svg") no-repeat left center; background-origin: border;
    padding-left: 30px; }
QLineEdit[kind="search"]:focus { padding-left: 29px; }
QDateEdit:disabled { color: $faint; border-color: $line; }
QComboBox::drop-down, QDateEdit::drop-down { border: none; width: 26px; }
QComboBox::down-arrow, QDateEdit::down-arrow { image: url("$controls/down.svg"); }
QComboBox[kind="quiet"] {
    background: $window; border: 2px solid transparent; padding: 3px 6px; color: $muted; }
QComboBox[kind="quiet"]:hover { border-color: $line; }
QComboBox[kind="quiet"]:focus { border-color: $link; }
QPlainTextEdit, QTextBrowser, QListWidget, QListView#memoryFiles, QTreeView {
    background: $card; border: 1px solid $line; border-radius: 8px; padding: 3px; outline: 0; }
QPlainTextEdit[kind="well"] { background: $well; }
QPlainTextEdit:focus, QTextBrowser:focus, QListWidget:focus, QListView#memoryFiles:focus,
QTreeView:focus { border-color: $link; }
QListWidget::item, QTreeView::item { padding: 5px 4px; }
QListWidget::item:selected, QTreeView::item:selected { background: $selected; color: $text; }
QListWidget#agents { background: transparent; border: none; padding: 0; }
QHeaderView { background: $card; }
QHeaderView::section { background: $card; color: $muted; border: none; padding: 5px 7px; }
QCheckBox, QRadioButton {
    spacing: 9px; padding: 2px; border: 2px solid transparent; border-radius: 6px; outline: 0; }
QCheckBox:focus, QRadioButton:focus { border-color: $link; }
QCheckBox::indicator, QRadioButton::indicator, QListWidget::indicator {
    width: 16px; height: 16px; border: 1px solid $neutral; border-radius: 4px; background: $card; }
QRadioButton::indicator { border-radius: 9px; }
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled, QListWidget::indicator:disabled {
    border-color: $line; background: $well; }
QCheckBox::indicator:checked, QListWidget::indicator:checked {
    background: $accent; border-color: $accent; image: url("$controls/tick.svg"); }
QRadioButton::indicator:checked {
    background: $accent; border-color: $accent; image: url("$controls/dot.svg"); }
QProgressBar { background: $line; border: none; border-radius: 2px; }
QProgressBar::chunk { background: $accent; border-radius: 2px; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $edge; border-radius: 3px; margin: 3px; }
QScrollBar::handle:disabled { background: transparent; }
QScrollBar::handle:vertical { min-height: 32px; }
QScrollBar::handle:horizontal { min-width: 32px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QMenuBar { background: $sidebar; border-bottom: 1px solid $line; padding: 2px 6px; }
QMenuBar::item { padding: 4px 9px; border-radius: 5px; }
QMenuBar::item:selected { background: $selected; }
QMenu { background: $card; border: 1px solid $edge; padding: 5px; }
QMenu::item { padding: 5px 24px 5px 14px; border-radius: 5px; }
QMenu::item:selected { background: $selected; color: $text; }
QMenu::item:disabled { color: $faint; }
QMenu::separator { height: 1px; background: $line; margin: 4px 8px; }
/* Qt's own notification, on a desktop that has none, is pale yellow in every theme. */
QBalloonTip QLabel { color: black; }
QToolTip { background: $card; color: $text; border: 1px solid $edge; padding: 4px; }
""")


def _is_dark(palette: QPalette) -> bool:
    return palette.windowText().color().lightness() > palette.window().color().lightness()


@cache
def colours() -> Colours:
    """The current colours, cached because painting asks very often."""
    return DARK if _is_dark(QApplication.palette()) else LIGHT


def font(scale: float = 1.0, *, strong: bool = False) -> QFont:
    """Sizes are relative to the system's font, so they follow the owner's own setting."""
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    if strong:
        scaled.setWeight(QFont.Weight.DemiBold)
    return scaled


def _palette(shades: Colours) -> QPalette:
    palette = QPalette(QColor(shades.card), QColor(shades.window))
    role = QPalette.ColorRole
    for name, colour in (
        (role.Base, shades.card),
        (role.AlternateBase, shades.well),
        (role.PlaceholderText, shades.neutral),
        (role.Highlight, shades.accent),
        (role.Accent, shades.accent),
        (role.HighlightedText, "white"),
        (role.Link, shades.link),
    ):
        palette.setColor(name, QColor(colour))
    for name in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(name, QColor(shades.text))
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor(shades.faint))
    return palette


class Theme(QObject):
    """Keeps the application in the chosen theme, and follows the system's while that is the choice."""

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self.choice = "system"
        self._shown: Colours | None = None
        # Some desktops name no scheme. Their own palette tells, until we replace it.
        self._started_dark = _is_dark(app.palette())
        app.styleHints().colorSchemeChanged.connect(self._apply)

    @staticmethod
    @cache
    def of_application() -> "Theme":
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        return Theme(app)

    def choose(self, choice: str) -> None:
        self.choice = choice
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        self._app.styleHints().setColorScheme(schemes.get(choice, Qt.ColorScheme.Unknown))
        self._apply()

    def _apply(self) -> None:
        scheme = self._app.styleHints().colorScheme()
        if self.choice != "system":
            dark = self.choice == "dark"
        else:
            dark = self._started_dark if scheme is Qt.ColorScheme.Unknown else scheme is Qt.ColorScheme.Dark
        shades = DARK if dark else LIGHT
        if shades != self._shown:
            self._shown = shades
            self._app.setPalette(_palette(shades))
            colours.cache_clear()
            self._app.setStyleSheet(_SHEET.substitute(shades._asdict(), controls=ICONS / "controls"))
