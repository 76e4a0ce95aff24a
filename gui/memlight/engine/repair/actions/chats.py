"""Changes to the settings that lose what is said in chats. Each says its price."""

from collections.abc import Callable

from memlight.engine.agent.recipients import recipient
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.loss_settings import lacks_instruction
from memlight.engine.openclaw.chats import retention
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import prepend_block
from memlight.model.language import _
from memlight.model.work import Refused


def _begin(
    planner: Planner, is_set: Callable[[AgentSnapshot], bool], *price: str, for_all: bool = True
) -> None:
    if is_set(planner.snapshot):
        raise Refused(_("That is so already."))
    planner.is_in_force = is_set
    planner.notes += price
    if for_all and len(planner.agent.installation.roster.members) > 1:
        planner.notes.append(_("OpenClaw has one such setting for all of its agents."))
    planner.notes.append(_("It helps from now on, and brings back nothing that is lost."))


def stop_timed_resets(planner: Planner) -> str:
    price = _(
        "The price: chats grow longer, so each message costs more tokens, until OpenClaw shortens the chat "
        "to a summary. You can still start one afresh with /new."
    )
    _begin(planner, lambda snapshot: not retention.timers(snapshot.agent), price)
    retention.stop_timers(planner.config, planner.agent)
    return _("Chats will no longer start afresh by the clock.")


def save_at_reset(planner: Planner) -> str:
    price = _(
        "The price: the last 15 messages become a note, whoever wrote them, "
        "and anyone who can make the agent search its notes can get them."
    )
    _begin(planner, lambda snapshot: retention.saves_at_reset(snapshot.agent), price)
    if retention.other_hooks_wait(planner.agent):
        planner.notes.append(
            _("OpenClaw’s hooks are all switched off. Any others that you set up start too.")
        )
    retention.save_at_reset(planner.config)
    planner.restart = True
    return _("When you start a chat afresh, OpenClaw will save its end as a note.")


def save_before_summary(planner: Planner) -> str:
    price = _("The price: one more call to the model each time, which reads the whole chat.")
    _begin(planner, lambda snapshot: retention.saves_before_compaction(snapshot.agent), price)
    retention.save_before_compaction(planner.config)
    return _("Before OpenClaw shortens a long chat by itself, the agent will get a turn to take notes.")


def recall_across_chats(planner: Planner) -> str:
    agent = planner.agent
    if not retention.could_recall_across_chats(agent):
        raise Refused(_("That needs OpenClaw 2026.8 or later, with its own memory search switched on."))
    if not retention.has_one_private_partner(agent):
        raise Refused(
            _("More than one person may have a private chat with this agent. Theirs must stay apart.")
        )
    price = [_("The price: one more call to the model, and a slower answer, when you ask about the past.")]
    if service := recipient(planner.snapshot):
        price.append(_("The text of this agent’s chats goes to {service}.", service=service))
    price.append(_("Whoever is given a private chat with this agent later can get what was said in yours."))
    _begin(planner, lambda snapshot: retention.recalls_across_chats(snapshot.agent), *price, for_all=False)
    retention.recall_across_chats(planner.config, agent)
    planner.rebuild = not agent.remembers_conversations
    return _("The agent’s private chats will be able to recall each other. Groups stay apart.")


def tell_to_write(planner: Planner) -> str:
    price = _("The price: about 50 more tokens with every message.")
    _begin(planner, lambda snapshot: not lacks_instruction(snapshot), price, for_all=False)
    rule = _(
        "## Saving what you are told\n\n"
        "When someone asks you to remember something, or tells you a fact that will matter later, "
        "add it to `{folder}/YYYY-MM-DD.md` in the same turn. Call it saved only once that has worked.\n"
    )
    name = retention.INSTRUCTIONS
    # At the top, which no size limit cuts.
    text = prepend_block(planner.text(name), rule.format(folder=NOTES_FOLDER))
    planner.write_text(_("Add the instruction to {name}.", name=name), name, text)
    planner.sync = False
    return _("Every new chat will tell the agent to write down what it should remember.")
