"""The shape and the words that stand for a finding. No Qt."""

from datetime import UTC, date, datetime

from memlight.api.next_steps import NextStep, UiCommand
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, headline
from memlight.model.findings import Diagnosis, Finding
from memlight.model.language import _, ngettext
from memlight.model.lead_finding import is_calm
from memlight.model.vocabulary import Confidence, Layer, Light, Reason, SessionKind
from memlight.ui.wording.looks import LightLook, Shape

SESSION_KINDS = {
    SessionKind.MAIN: _("Private chat"),
    SessionKind.GROUP: _("Group chat"),
    SessionKind.CHANNEL: _("Channel"),
    SessionKind.SUBAGENT: _("Sub-agent"),
    SessionKind.CRON: _("Scheduled job"),
}
_UI_COMMANDS = {
    UiCommand.CHECK_AGAIN: _("Check"),
    UiCommand.ASK: _("Check"),
    UiCommand.KEEP_CHECKED: _("Keep it checked…"),
    UiCommand.TEST_SESSION: _("Ask the agent…"),
    UiCommand.ENTER_TOKEN: _("Enter the token…"),
    UiCommand.ADD_MACHINE: _("Add its machine…"),
    UiCommand.FIND_PROGRAM: _("Find the OpenClaw program…"),
    UiCommand.SHOW_CUT_MAP: _("Show what is cut"),
    UiCommand.SHOW_UNSAVED: _("Show what is unsaved"),
    UiCommand.SAFETY_NET: _("Safety net…"),
}
RECEIPT_LIMITS = _(
    "A receipt shows that the tested records were stored, delivered and found. It does not prove that a "
    "memory is true or still authorised, nor anything about a computer that has been broken into."
)
# All that the title, word and source columns of the lights can say. Each is as wide as its longest.
COLUMN_TEXTS = (
    tuple(entry.title for entry in LAYERS.values()),
    (*LIGHTS.values(), _("Not checked yet"), _("Could not check")),
    (_("From files"), _("Confirmed")),
)


def title_of(move: NextStep) -> str:
    return (
        _UI_COMMANDS[move] if isinstance(move, UiCommand) else _("{title}…", title=ACTIONS[move.action].title)
    )


def shape_of(finding: Finding) -> Shape:
    if finding.light is Light.UNKNOWN:
        return Shape.WAITING if is_calm(finding) else Shape.UNKNOWN
    if finding.light is Light.NOT_APPLICABLE:
        return Shape.NOT_IN_USE
    return Shape(f"{finding.light}-predicted" if finding.confidence is Confidence.FILES else finding.light)


def word_of(finding: Finding) -> str:
    if finding.is_too_early:
        return _("Nothing yet")
    if finding.light is Light.UNKNOWN:
        return _("Not checked yet") if is_calm(finding) else _("Could not check")
    return LIGHTS[finding.light]


def sentence_of(finding: Finding) -> str:
    """A finding's sentence. Beside “Not checked yet”, it is the open question."""
    return LAYERS[finding.layer].question if finding.reason is Reason.NOT_CHECKED else headline(finding)


def source_of(finding: Finding) -> str:
    if finding.light in (Light.UNKNOWN, Light.NOT_APPLICABLE):
        return ""
    return _("From files") if finding.confidence is Confidence.FILES else _("Confirmed")


def look_of(layer: Layer, finding: Finding | None, *, failed: bool = False) -> LightLook:
    entry = LAYERS[layer]
    if failed:
        return LightLook(Shape.UNKNOWN, entry.title, _("Could not check"), entry.question)
    if finding is None:
        return LightLook(Shape.WAITING, entry.title, _("Not checked yet"), entry.question)
    words = (entry.title, word_of(finding), sentence_of(finding), source_of(finding))
    return LightLook(shape_of(finding), *words, troubled=finding.light in (Light.FAIL, Light.WARN))


def spoken(finding: Finding) -> str:
    parts = (LAYERS[finding.layer].title, word_of(finding), sentence_of(finding), source_of(finding))
    return ", ".join(filter(None, parts))


def age(moment: datetime) -> str:
    minutes = int((datetime.now(UTC) - moment.astimezone(UTC)).total_seconds() // 60)
    hours, days = minutes // 60, minutes // (24 * 60)
    if days > 0:
        return ngettext("{n} day ago", "{n} days ago", days)
    if hours > 0:
        return ngettext("{n} hour ago", "{n} hours ago", hours)
    if minutes > 0:
        return ngettext("{n} minute ago", "{n} minutes ago", minutes)
    return _("just now")


def provenance(diagnosis: Diagnosis) -> str:
    """When the files were read, when OpenClaw last answered, and what that cost."""
    answers = [
        finding.checked_at
        for finding in diagnosis.findings
        if finding.confidence is Confidence.RUNTIME and finding.light is not Light.UNKNOWN
    ]
    sentence = _("Files checked {when}.", when=age(diagnosis.checked_at))
    if answers:
        sentence += " " + _("OpenClaw answered {when}.", when=age(max(answers)))
    if calls := diagnosis.model_calls:
        sentence += " " + ngettext(
            "{n} model call, {tokens:,} tokens.",
            "{n} model calls, {tokens:,} tokens.",
            calls,
            tokens=diagnosis.tokens,
        )
    return sentence


def short_count(count: int) -> str:
    return str(count) if count < 100 else "99+"


def day_of(day: date) -> str:
    today = date.today()
    if (today - day).days in (0, 1):
        return _("Today") if day == today else _("Yesterday")
    form = _("{day:%A}, {day.day} {day:%B}") if day.year == today.year else _("{day.day} {day:%B %Y}")
    return form.format(day=day)


def moment(time: datetime) -> str:
    """A time in the owner's own zone, and no longer than it has to be."""
    local, today = time.astimezone(), datetime.now().astimezone().date()
    days = (today - local.date()).days
    if days in (0, 1):
        return (_("yesterday at {time:%H:%M}") if days else _("today at {time:%H:%M}")).format(time=local)
    if local.year == today.year:
        return _("{time.day} {time:%B} at {time:%H:%M}", time=local)
    return _("{time.day} {time:%B %Y}", time=local)
