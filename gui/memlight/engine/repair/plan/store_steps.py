"""The steps that delete memories from another plugin's store."""

from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.plugin_store import MOST_MEMORIES
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.store.journal import Journal
from memlight.engine.text.keys import masked
from memlight.engine.text.words import find_exact
from memlight.engine.trace.stores import closest_in_store
from memlight.model.language import _
from memlight.model.plan import Option
from memlight.model.steps import ChangeStore
from memlight.model.visible import one_line
from memlight.model.work import Job


def _may_look(planner: Planner, name: str, phrase: str) -> bool:
    """A lookup sends the words, perhaps a secret, to the plugin's service. That has what Memlight stored."""
    steps = (step for entry in Journal(planner.snapshot.kept).entries() for step in entry.steps)
    is_known = any(isinstance(step, ChangeStore) and find_exact(step.text, phrase) for step in steps)
    sends = _("That sends these words to the service that it searches with.")
    no, yes = (
        Option("store=leave", _("No"), _("Whatever it keeps stays.")),
        Option("store=look", _("Yes"), sends),
    )
    return (
        planner.pick_one(_("Look in {name} too?", name=name), [yes, no] if is_known else [no, yes]) == yes.key
    )


def stored_with(planner: Planner, phrase: str, prefix: str) -> dict[Option, ChangeStore]:
    """An option for each stored memory that has the words, with the step that deletes it."""
    if not (plugin := plugins.editable_store(planner.agent)):
        return {}
    if not _may_look(planner, name := plugins.described(plugin).name, phrase):
        return {}
    closest = attempt(closest_in_store, planner.snapshot, plugin, phrase, Job())
    if isinstance(closest, CheckUnavailable):
        planner.blocker = _("{name} could not be asked. {why}", name=name, why=closest.explanation)
        return {}
    message = _(
        "{name} was asked for its {count} closest memories. It stops returning one that is deleted, "
        "but its old data files may still hold the text."
    )
    planner.notes.append(message.format(name=name, count=MOST_MEMORIES))
    label = _("{name}’s own tool deletes a memory.", name=name)
    return {
        Option(f"{prefix}:store:{each.id}", one_line(masked(each.text)), name): ChangeStore(
            label, plugin, memory_id=each.id
        )
        for each in closest
        if each.id and find_exact(each.text, phrase)
    }
