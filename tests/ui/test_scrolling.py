from PySide6.QtWidgets import QApplication

from memlight.ui.widgets.basic import label, scrolling


def test_the_text_keeps_its_width_whether_or_not_it_needs_the_bar(qtbot):
    area = scrolling(label("Words that wrap onto many lines. " * 30))
    qtbot.addWidget(area)
    area.show()
    widths, needs = set(), set()
    for height in range(80, 700, 5):
        area.resize(400, height)
        QApplication.processEvents()
        widths.add(area.viewport().width())
        needs.add(area.verticalScrollBar().isEnabled())
    assert (len(widths), needs) == (1, {True, False})
