"""Puts the owner's list of questions to the agent's model: on request, or weekly within an agreed cost."""

from collections.abc import Sequence
from datetime import timedelta

from memlight.api.checks import QuestionsCost
from memlight.api.report import RecordRow
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.agent_question import ask, tokens_a_call
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.store.store import Allowance, LastAnswers
from memlight.model.language import _, ngettext
from memlight.model.vocabulary import Layer, Light
from memlight.model.work import Job, Refused

_WEEK = timedelta(days=7)
# The question, a search, and a look into a note.
_CALLS_A_QUESTION = 3
# Startup files grow a little each week, which is no reason to ask for a new yes.
_HEADROOM = 1.25
_LONGEST_ANSWER = 600


def _questions(snapshot: AgentSnapshot) -> dict[str, str]:
    return {each.id: each.query for each in snapshot.preferences.records if each.query and not each.decision}


def _usual_tokens(snapshot: AgentSnapshot) -> int:
    return len(_questions(snapshot)) * _CALLS_A_QUESTION * tokens_a_call(snapshot)


def cost(snapshot: AgentSnapshot) -> QuestionsCost | None:
    if not (count := len(_questions(snapshot))):
        return None
    tokens, switches = round(int(_usual_tokens(snapshot) * _HEADROOM), -3), snapshot.kept.switches.load()
    sentence = ngettext(
        "Your question goes to {model} too, for up to about {tokens:,} tokens. Memlight keeps the answer.",
        "Your {n} questions go to {model} too, for up to about {tokens:,} tokens. "
        "Memlight keeps the answers.",
        count,
        model=snapshot.agent.model or _("the agent’s model"),
        tokens=tokens,
    )
    is_weekly = bool(switches.weekly_questions) if switches.asks_by_itself else None
    return QuestionsCost(sentence, snapshot.agent.model or "", tokens, is_weekly)


def _found_notes(rows: Sequence[RecordRow]) -> dict[str, str | None]:
    """The note of each answer that a search gave back. A session that may not search is told of it."""
    passed = (Layer.SEARCH, Light.PASS)
    return {
        row.tracked.id: row.location for row in rows if passed in ((x.layer, x.light) for x in row.findings)
    }


def ask_all(
    snapshot: AgentSnapshot, rows: Sequence[RecordRow], job: Job, most_tokens: int | None = None
) -> None:
    """Stores each answer as it comes. Stops at the first failure, and once `most_tokens` are spent."""
    notes = _found_notes(rows)
    questions, stored, spent = _questions(snapshot), snapshot.kept.answers, 0
    if not questions:
        return
    # Noted first, so that no crash has them asked again before the week is out.
    answers = stored.update(
        lambda old: LastAnswers(snapshot.at, "", {n: a for n, a in old.by_record.items() if n in questions})
    ).by_record
    for name, question in questions.items():
        try:
            if most_tokens is not None and spent >= most_tokens:
                raise Refused(_("The tokens that you agreed to were spent."))
            answer = ask(snapshot, question, notes.get(name), job)
        except (CheckUnavailable, Refused) as error:
            why = error.explanation if isinstance(error, CheckUnavailable) else error
            stored.set(problem=_("Not all of your questions could be asked. {why}", why=why))
            return
        spent += answer.tokens or _CALLS_A_QUESTION * tokens_a_call(snapshot)
        text = f"“{answer.text.strip()[:_LONGEST_ANSWER]}”"
        if name in notes and not answer.could_search:
            text += " " + _("It was told which note the search gives.")
        stored.set(by_record=(answers := answers | {name: (snapshot.at, text)}))


def _is_within(snapshot: AgentSnapshot, allowance: Allowance) -> bool:
    return allowance.model == (snapshot.agent.model or "") and _usual_tokens(snapshot) <= allowance.tokens


def ask_if_due(snapshot: AgentSnapshot, rows: Sequence[RecordRow], job: Job) -> None:
    allowance, stored = snapshot.kept.switches.load().weekly_questions, snapshot.kept.answers
    last = stored.load().tried_at
    if not allowance or stored.doubt() or (last and snapshot.at - last < _WEEK):
        return
    if _is_within(snapshot, allowance):
        ask_all(snapshot, rows, job, allowance.tokens)
    else:
        stored.set(
            problem=_(
                "The weekly questions wait: the model or the cost is no longer what you agreed to. "
                "Use “Ask the agent” to see it."
            )
        )
