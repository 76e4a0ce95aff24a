"""Puts the owner's own question to a fresh session that can read memory, and no chats."""

from itertools import chain

from memlight.api.chats import AgentAnswer
from memlight.engine.agent.connection import runtime_for
from memlight.engine.agent.recipients import where_words_go
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.chats.retention import searches_unseen
from memlight.engine.openclaw.errors import attempt
from memlight.engine.text.keys import find_keys, masked_with
from memlight.engine.text.words import words_of
from memlight.model.language import _
from memlight.model.visible import visible
from memlight.model.vocabulary import Route
from memlight.model.work import Job, Refused

LONGEST = 2000
_PROMPT_TOKENS = 4000  # OpenClaw's own part, roughly


def _may_search(snapshot: AgentSnapshot, *, via_gateway: bool) -> bool:
    """Whether the session may search. A search would sync a stale index, which is evidence."""
    return (
        searches_unseen(snapshot.agent, via_gateway=via_gateway)
        and attempt(lambda: snapshot.index_is_current) is True
    )


def _readable(snapshot: AgentSnapshot, note: str | None) -> str | None:
    is_note = note in snapshot.notes and note not in snapshot.files
    return note if is_note and snapshot.agent.can_read_notes else None


def tokens_a_call(snapshot: AgentSnapshot) -> int:
    return round(_PROMPT_TOKENS + sum(file.spent for file in snapshot.startup.files) // 4, -3)


def price(snapshot: AgentSnapshot, note: str | None) -> tuple[str, ...]:
    snapshot.require_settings()
    tokens = tokens_a_call(snapshot)
    cost = _(
        "Your question goes to the agent’s model, {model}, with about {tokens:,} tokens of its usual "
        "instructions. That is one call, and one more each time it looks something up."
    )
    if _may_search(snapshot, via_gateway=snapshot.gateway_running):
        how = " ".join(filter(None, (_("It may search its notes by itself."), where_words_go(snapshot))))
    elif note := _readable(snapshot, note):
        how = _("Searching would have side effects here, so it is told to look in {note}.", note=note)
    else:
        how = _("Searching would have side effects here, so it has only what every new chat is given.")
    fresh = _("The chat is new, cannot read any other or change anything, and is not kept.")
    if snapshot.gateway_running:
        fresh += " " + _("Its answer stays in OpenClaw’s list of runs, which the agent’s memory never sees.")
    return cost.format(model=snapshot.agent.model or _("its default"), tokens=tokens), fresh, how


def as_question(typed: str) -> str:
    question = " ".join(visible(typed).split())
    if not words_of(question) or len(question) > LONGEST:
        raise Refused(_("Type a question of at most {count:,} characters.", count=LONGEST))
    return question


def ask(snapshot: AgentSnapshot, question: str, note: str | None, job: Job) -> AgentAnswer:
    question = as_question(question)
    snapshot.require_settings()
    job.step(_("Asking a new chat"))
    with runtime_for(snapshot, job) as runtime:
        runtime.workspace(job)  # a gateway tells with it which runtime the agent has
        searches = _may_search(snapshot, via_gateway=runtime.route is Route.GATEWAY)
        searches = searches and not runtime.settings_lag(job)
        note = None if searches else _readable(snapshot, note)
        # Behind a label, a question that begins with a slash is no command.
        message = f"Question: {question}" + (f"\n\nYour note {note} may help." if note else "")
        answer = runtime.ask(message, job, may_search=searches)
    how = _("It could not search, and had only what every new chat is given.")
    if searches:
        how = _("It was free to search its notes.")
    elif note:
        how = _("It was told to look in {note}, so this does not show that it would search.", note=note)
    if answer.tokens:
        how += " " + _("That took {tokens:,} tokens.", tokens=answer.tokens)
    # Asked for a password, an agent may answer with nothing else.
    texts = chain(snapshot.notes.values(), (file.text for file in snapshot.files.values()))
    shown = masked_with(answer.text, (key for text in texts for key in find_keys(text)))
    return AgentAnswer(question, visible(shown[:LONGEST]), how, answer.tokens, searches)
