"""Puts what became of a message into a few plain sentences."""

from datetime import datetime

from msgspec import structs

from memlight.api.chats import ChatQuote, ContextState, FlushOutcome, LookupOutcome, Speaker, WriteOutcome
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.outcome import MessageOutcome, excerpt, has_words
from memlight.engine.openclaw.chats.keys import ChatKey, ChatKind
from memlight.engine.openclaw.chats.transcript import EndCause
from memlight.model.clock import owner_day, owner_time
from memlight.model.language import _, ngettext
from memlight.model.visible import one_line, visible


def _short(text: str, most: int) -> str:
    line = " ".join(text.split())
    return one_line(line if len(line) <= most else line[:most].rstrip() + "…")


def _when(at: datetime) -> str:
    local = owner_time(at)
    days = (owner_day() - local.date()).days
    if days in (0, 1):
        return (_("yesterday at {time}") if days else _("today at {time}")).format(time=f"{local:%H:%M}")
    day = f"{local:%A}" if 0 < days < 7 else f"{local.day} {local:%B %Y}"
    return _("on {day} at {time}", day=day, time=f"{local:%H:%M}")


def where(room: ChatKey) -> str:
    if room.kind is ChatKind.AUTOMATIC:
        return _("in a job of its own")
    if room.kind is ChatKind.GROUP:
        phrase = _("in a group on {service}") if room.channel else _("in a group")
    elif room.kind is ChatKind.DIRECT and room.channel:
        phrase = _("in {service}")
    else:
        phrase = _("in the main chat") if room.kind is ChatKind.MAIN else _("in a chat")
    return phrase.format(service=_short(room.service, 30))


def agent_name(snapshot: AgentSnapshot) -> str:
    """The agent's name, or “the agent” if it has only an id."""
    name = snapshot.agent.name
    return _("the agent") if name == snapshot.agent.id else _short(name, 40)


def _sentence(template: str, fate: MessageOutcome, **more: str) -> str:
    text = template.format(agent=agent_name(fate.snapshot), **more)
    return text[:1].upper() + text[1:] if template.startswith("{agent}") else text


def _lead(fate: MessageOutcome, by_owner: str, by_someone: str) -> str:
    who = _("Someone")
    if fate.turn.sender:
        who = _("Someone named “{name}”", name=_short(fate.turn.sender, 40))
    template = by_owner if fate.speaker is Speaker.OWNER else by_someone
    return _sentence(template, fate, who=who, when=_when(fate.turn.at), where=where(fate.turn.room))


def _answered(fate: MessageOutcome) -> str:
    if not fate.turn.answer:
        return _sentence(_("{agent} gave no answer."), fate)
    answer = _short(fate.masked(fate.turn.answer), 120)
    sentence = _sentence(_("{agent} answered “{answer}”"), fate, answer=answer)
    return sentence if answer.endswith(tuple(".!?…。！？")) else f"{sentence}."


def _written(fate: MessageOutcome) -> str:
    attempt = fate.attempt
    is_unsure = fate.write is WriteOutcome.UNKNOWN
    if is_unsure and attempt and attempt.place and attempt.outcome is WriteOutcome.SAVED:
        return _("It wrote to {file}, but none of these words.", file=_short(attempt.place.name, 200))
    if fate.write is WriteOutcome.UNKNOWN:
        return _("Whether it wrote anything down cannot be seen from the chat.")
    if not attempt:
        return (
            _("It wrote nothing down then.")
            if fate.flush is FlushOutcome.SAVED
            else _("It wrote nothing down.")
        )
    if fate.write is WriteOutcome.DENIED:
        return _("It tried to write it down, but is not allowed to write files there.")
    if not attempt.place:
        return _("It tried to write it down, and that failed.")
    if fate.write is WriteOutcome.SAVED:
        sentence = _("It wrote to {file}.")
    elif fate.write is WriteOutcome.ELSEWHERE and attempt.place.is_copy:
        sentence = _("It wrote to {file}, but only in its sandbox’s copy, which memory never sees.")
    elif fate.write is WriteOutcome.ELSEWHERE:
        sentence = _("It wrote to {file}, which it neither reads at the start of a chat nor searches.")
    elif attempt.save.mismatched:
        sentence = _("It tried to change {file}, but the text that it meant to replace was not there.")
    else:
        sentence = _("It tried to write to {file}, and got this error: “{error}”.")
    error = _short(fate.masked(attempt.save.error or "").partition("\n")[0], 100)
    return sentence.format(file=_short(attempt.place.name, 200), error=error)


def _kept(fate: MessageOutcome, asked: MessageOutcome | None) -> str:
    ending = fate.ending
    if fate.speaker is Speaker.AGENT:
        return _("A job has a chat of its own, which your chats do not see.")
    if not ending:
        same = fate.write is WriteOutcome.SAVED or (
            asked and asked.turn.transcript.key == fate.turn.transcript.key
        )
        return _("That chat still has it.") if same else _("That chat still has it, but other chats do not.")
    sentence = {
        EndCause.ASKED: _("That chat was started afresh {when}."),
        EndCause.DAILY: _("That chat began afresh {when}, as it does every day."),
        EndCause.IDLE: _("That chat began afresh {when}, after a long pause."),
        EndCause.RESET: _("That chat began afresh {when}."),
        EndCause.DELETED: _("That chat was deleted {when}."),
        EndCause.COMPACTED: _("That chat was shortened to a summary {when}, which leaves this out."),
        EndCause.LIMITED: _("That chat keeps only its latest messages, and this is no longer among them."),
        EndCause.MASKED: _(
            "OpenClaw masked the secret when it stored the chat, so the agent no longer has it."
        ),
        EndCause.UNKNOWN: _("Whether that chat still has it is not known."),
    }[ending.cause]
    if fate.context is ContextState.COMPACTED and (
        not ending.summary or has_words(ending.summary, fate.words)
    ):
        sentence = _("That chat was shortened to a summary {when}, and no longer has these very words.")
    return sentence.format(when=_when(ending.at) if ending.at else _("later"))


def _flushed(fate: MessageOutcome) -> str:
    sentences: dict[FlushOutcome | None, str] = {
        FlushOutcome.SAVED: _("The note of that day has it."),
        FlushOutcome.EMPTY: _("The agent had a turn to take notes first, and none of this was saved."),
        FlushOutcome.FAILED: _("The agent’s turn to take notes first failed."),
        FlushOutcome.SKIPPED: _("The agent had no turn to take notes first."),
    }
    return "" if fate.write is WriteOutcome.SAVED else sentences.get(fate.flush, "")


def statement(fate: MessageOutcome, asked: MessageOutcome | None = None) -> ChatQuote:
    told = message(fate)
    sequel = (
        told.sequel if fate.turn.text else _answered(fate),
        _written(fate),
        _kept(fate, asked),
        _flushed(fate),
    )
    return structs.replace(told, sequel=" ".join(filter(None, sequel)))


def message(fate: MessageOutcome) -> ChatQuote:
    """A message with its answer, and no verdict on it."""
    if not fate.turn.text:
        lead = _sentence(
            _("{agent} did this {when}, with no message from a person:"), fate, when=_when(fate.turn.at)
        )
        return ChatQuote(lead, visible(excerpt(fate.masked(fate.turn.answer))), "")
    if fate.speaker is Speaker.AGENT:
        lead = _sentence(_("{agent} said this {when}, in a scheduled job:"), fate, when=_when(fate.turn.at))
        return ChatQuote(lead, visible(fate.shown), "")
    lead = _lead(fate, _("You told {agent} {when}, {where}:"), _("{who} told {agent} {when}, {where}:"))
    return ChatQuote(lead, visible(fate.shown), _answered(fate))


def failed_save(fate: MessageOutcome) -> ChatQuote:
    """Describes a failed save, by the words that the agent meant to write if OpenClaw kept them."""
    meant = fate.attempt.save.text if fate.attempt else ""
    if not meant:
        return structs.replace(message(fate), sequel=f"{_answered(fate)} {_written(fate)}")
    lead = _sentence(_("{agent} meant to save this {when}:"), fate, when=_when(fate.turn.at))
    return ChatQuote(lead, visible(excerpt(fate.masked(meant))), _written(fate))


def question(fate: MessageOutcome) -> ChatQuote:
    lead = _lead(fate, _("You asked {when}, {where}:"), _("{who} asked {when}, {where}:"))
    looked = {
        LookupOutcome.NONE: _("It did not look in its memory."),
        LookupOutcome.BROKEN: _("It tried to look in its memory, but the search was not working."),
        LookupOutcome.MISSED: _("It looked in its memory, and did not find this."),
        LookupOutcome.FOUND: _("It looked in its memory, and was given these words."),
        LookupOutcome.UNKNOWN: _("Whether it looked in its memory cannot be seen from the chat."),
    }[fate.lookup]
    if fate.lookup in (LookupOutcome.BROKEN, LookupOutcome.MISSED) and any(
        x.was_slow for x in fate.turn.looks
    ):
        looked = _("It looked in its memory, but the search was too slow, and OpenClaw cut it short.")
    return ChatQuote(lead, visible(fate.shown), f"{_answered(fate)} {looked}")


def title(told: MessageOutcome | None, asked: MessageOutcome | None) -> str:
    if told and told.flush is FlushOutcome.SAVED and not asked:
        return _("It was written down before the chat was shortened")
    if told and not (asked and told.write is WriteOutcome.SAVED):
        titles = {
            WriteOutcome.SAVED: _("It was written down when it was said"),
            WriteOutcome.NONE: _("It was said, but not written down"),
            WriteOutcome.FAILED: _("It was said, but saving it failed"),
            WriteOutcome.DENIED: _("It was said, but {agent} may not save it"),
            WriteOutcome.ELSEWHERE: _("It was written down in the wrong place"),
            WriteOutcome.UNKNOWN: _("It was said in a chat"),
        }
        return _sentence(titles[told.write], told)
    assert asked
    titles_asked = {
        LookupOutcome.NONE: _("{agent} was asked, and did not look"),
        LookupOutcome.BROKEN: _("{agent} was asked, and could not search"),
        LookupOutcome.MISSED: _("{agent} was asked, and did not find it"),
        LookupOutcome.FOUND: _("{agent} was asked, and found it"),
        LookupOutcome.UNKNOWN: _("{agent} was asked about it"),
    }
    return _sentence(titles_asked[asked.lookup], asked)


def partial(skipped: int) -> str:
    if not skipped:
        return ""
    return ngettext(
        "This answer is partial: {count} part of the chats is damaged, too large or unreadable.",
        "This answer is partial: {count} parts of the chats are damaged, too large or unreadable.",
        skipped,
        count=f"{skipped:,}",
    )
