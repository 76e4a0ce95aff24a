"""What a check will write, send and cost."""

from datetime import date

from memlight.api.report import Forecast
from memlight.engine.agent import canary
from memlight.engine.agent.recipients import nothing_sent, recipient
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check import subjects
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.recall.measurement import MOST_SEARCHES, has_older_notes
from memlight.engine.records.questions import canary_decision
from memlight.engine.services import Services
from memlight.model.language import _, ngettext
from memlight.model.target import Target
from memlight.model.vocabulary import Depth


def forecast(services: Services, target: Target, depth: Depth) -> Forecast:
    """What a check will write, send and cost, for the owner's yes."""
    if depth is Depth.FILES:
        return Forecast(0, False, ())
    snapshot = AgentSnapshot(services, target)
    tested = subjects.tracked_subjects(snapshot)
    is_replaced = bool(plugins.replacing_search(snapshot.agent))
    uses_canary = subjects.needs_canary(snapshot, tested, depth) and not is_replaced
    writes = uses_canary and not canary.is_in_place(snapshot)
    if uses_canary:
        sample = canary_decision(bytes(16), date.today())
        tested.append(
            SearchSubject(id=sample.id, query="", path=CANARY, first_line=0, last_line=0, decision=sample)
        )
    may_ask = subjects.probes_decisions(snapshot, depth) and not snapshot.agent.other_memory_plugin
    asked = tested if may_ask else []
    calls = sum(len(subjects.questions_about(each)) for each in asked)

    sentences = []
    if writes:
        sentences.append(_("A small test note, {path}, is written and afterwards removed.", path=CANARY))
    if tested and snapshot.agent.search_enabled and not is_replaced:
        service = recipient(snapshot)
        searches = _("A few test searches go to {service}.", service=service)
        if attempt_or(False, has_older_notes, snapshot):
            searches += " " + _("Up to {n} more are made of words from the notes.", n=MOST_SEARCHES)
        sentences.append(searches if service else nothing_sent(snapshot))
    if calls:
        sentences.append(
            ngettext(
                "{count} question goes to the agent’s model, {model}, in a new chat that can change nothing.",
                "{count} questions go to the agent’s model, {model}, "
                "each in a new chat that can change nothing.",
                calls,
                count=calls,
                model=snapshot.agent.model or _("its default"),
            )
        )
        sentences.append(
            _("Each is one model call, or two if a note has to be read. An unclear reply is asked once more.")
        )
    else:
        sentences.append(_("No chat model is called."))
    return Forecast(calls, writes, tuple(sentences))
