"""Saves words that the owner has confirmed."""

from memlight.engine.check.said.unsaved import dismissing
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.matching import words_of
from memlight.files.looking import is_link
from memlight.model.language import _
from memlight.model.plan import EditText, Proof
from memlight.model.visible import visible

_NOTE = f"{NOTES_FOLDER}/remembered.md"
_LONGEST = 4000
_LONGEST_QUERY = 300


def _obstacle(planner: Planner, text: str) -> str | None:
    if not words_of(text):
        return _("Type what the agent should know.")
    if len(text) > _LONGEST:
        return _("That is more than {count:,} characters. Save one thing at a time.").format(count=_LONGEST)
    if visible(text) != text:
        return _("The text holds invisible characters. Type it anew.")
    if not planner.survey.indexes_notes:
        return _("This agent cannot search its notes, so it would never find this. Switch search on first.")
    if is_link(planner.workspace / NOTES_FOLDER):
        return _("The folder “memory” is a link, and OpenClaw does not search it.")
    return None


def remember(planner: Planner) -> str:
    text = (planner.choices.text or "").replace("\r\n", "\n").strip()
    planner.forms.append(EditText(_("What should the agent know?"), text))
    planner.notes.append(
        _("Anyone who can make the agent search its notes can get this, in a group chat too.")
    )
    planner.blocker = _obstacle(planner, text)
    if not planner.blocker:
        # A note of its own: in a long one, it would share its score with its neighbours.
        note = planner.free_name(_NOTE)
        planner.write_text(_("Write it to {name}.").format(name=note), note, f"{text}\n")
        query = " ".join(text.split())[:_LONGEST_QUERY]
        planner.proofs.append(Proof(query, note, 1, text.count("\n") + 1, exact=False))
        if settled := planner.choices.settles:
            planner.prefer(
                _("Take it off the list of what is unsaved."), dismissing(planner.survey.preferences, settled)
            )
    return _("It goes into a note that the agent finds when it searches its memory.")
