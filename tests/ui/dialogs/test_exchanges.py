from msgspec import structs
from PySide6.QtWidgets import QLabel, QWidget

from memlight.api.report import Detail, Exchange
from memlight.model.vocabulary import Depth, Layer, State
from memlight.ui.health.light_body import LightBody
from tests.support.window.values import HOSTILE, report


def test_a_decision_test_shows_its_questions_and_the_answers_as_plain_text(shown):
    said = (Exchange("May it start?", "GO", True), Exchange("And now?", HOSTILE, False))
    given = report(State.CONTINUITY_FAILED, depth=Depth.SESSION)
    given = structs.replace(given, details={**given.details, Layer.DECISION: Detail(exchanges=said)})
    body = shown(LightBody(given, Layer.DECISION, 48, 100))
    body.findChild(QWidget, "showAnswers").click()
    assert [each.text() for each in body.findChildren(QLabel, "question")] == ["May it start?", "And now?"]
    assert [each.text() for each in body.findChildren(QLabel, "answer")] == ["Right: GO", f"Wrong: {HOSTILE}"]
