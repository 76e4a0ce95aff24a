"""Says of each of the owner's questions whether its answer reaches the agent, and what the model said."""

from collections.abc import Sequence

from msgspec import structs

from memlight.api.report import RecordRow
from memlight.engine.store.store import LastAnswers
from memlight.model.catalogue import headline
from memlight.model.clock import owner_time
from memlight.model.findings import Finding
from memlight.model.language import _, ngettext
from memlight.model.lead_finding import is_calm
from memlight.model.vocabulary import Layer, Light, State

_OBSTACLES = {
    State.WRITE_MISSING: _("The answer is no longer in the agent’s files."),
    State.WRITE_MISMATCH: _("The answer has been changed."),
    State.RETRIEVAL_MISS: _("A search for this question does not give the agent the answer."),
}


def _arrival(row: RecordRow) -> tuple[Finding, str]:
    lights = {each.layer: each for each in row.findings}
    write, startup, index, search = (
        lights[x] for x in (Layer.WRITE, Layer.BOOTSTRAP, Layer.INDEX, Layer.SEARCH)
    )
    if write.light is Light.PASS and startup.light is Light.PASS:
        return startup, _("Every new chat starts with the answer.")
    if write.light is Light.PASS and search.light is Light.PASS:
        return search, _("A search for this question gives the agent the answer.")
    faults = (each for each in (write, search, startup, index) if each.light in (Light.FAIL, Light.WARN))
    first = write if write.light is Light.UNKNOWN else next(faults, search)
    if first.light is Light.NOT_APPLICABLE:
        return first, _("It is in the agent’s files. Give it a question to have the search tested.")
    if is_calm(first):
        return first, _("It is in the agent’s files. The search for it is not tested yet.")
    return first, _OBSTACLES.get(first.state) or headline(first)


def with_arrival(row: RecordRow, answers: LastAnswers) -> RecordRow:
    if row.tracked.decision:
        return row
    arrival, sentence = _arrival(row)
    said = ""
    if answer := answers.by_record.get(row.tracked.id):
        said = _("Asked on {day.day} {day:%B}, it said: {text}", day=owner_time(answer[0]), text=answer[1])
    return structs.replace(row, arrival=arrival, sentence=sentence, last_answer=said)


def summary(rows: Sequence[RecordRow], answers: LastAnswers) -> str:
    lights = [row.arrival.light for row in rows if row.arrival]
    if not lights:
        return ""
    message = _("Answers that reach the agent: {count} of {total}.")
    sentences = [message.format(count=lights.count(Light.PASS), total=len(lights))]
    if untested := lights.count(Light.UNKNOWN) + lights.count(Light.NOT_APPLICABLE):
        sentences.append(ngettext("{n} is not tested.", "{n} are not tested.", untested))
    return " ".join(filter(None, (*sentences, answers.problem)))
