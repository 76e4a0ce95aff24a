"""Keeps passages in every chat that another release of OpenClaw would cut off or not load."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from memlight.engine.memory.arrival import Files, after_migration, arriving, as_passage, missing_from
from memlight.engine.memory.updates import Update, counted
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.config_edits import set_budgets
from memlight.engine.openclaw.memory.first_run import RULES
from memlight.engine.openclaw.memory.startup import with_content
from memlight.engine.openclaw.memory.tool_notes import TOOL_NOTES
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import append_block
from memlight.engine.text.insertion import excerpt
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Outline
from memlight.model.language import _, ngettext
from memlight.model.plan import Option, StartupPassage
from memlight.model.work import NothingToDo

# Where the text goes that no size limit would let through.
_DESTINATIONS = {USER: MEMORY, TOOL_NOTES: RULES}
_STEP, _MOST_ADDED = 5000, 100_000
_NO_LIMIT = (2**40, 2**40)


class ArrivalPlanner:
    """Sees to it that `agent`, which may be of a coming release, gets the planner's `expected` passages."""

    def __init__(self, planner: Planner, agent: Agent, files: Files) -> None:
        self._planner, self._agent, self._files = planner, agent, files

    def _planned(self, files: Files) -> Files:
        for name in files:
            if self._planner.planned(path := self._planner.workspace / name):
                files = with_content(files, name, self._planner.content(path) or b"")
        return files

    def missing(self, budgets: tuple[int, int] | None = None) -> list[StartupPassage]:
        planner, state = self._planner, self._planner.snapshot.state
        files = after_migration(self._planned(planner.snapshot.files), self._planned(self._files))
        # An edit of ours clears a file's trust record.
        records = {
            name: each
            for name, each in state.records.items()
            if not planner.planned(planner.workspace / name)
        }
        sent = arriving(self._agent, files, structs.replace(state, records=records), budgets)
        return missing_from(sent, planner.expected)

    def copy_what_cannot_arrive(self, sources: Mapping[str, Outline]) -> None:
        planner, beyond = self._planner, set(self.missing(_NO_LIMIT))
        for name, destination in _DESTINATIONS.items() if self._agent.injects else ():
            outline = sources.get(name, Outline(""))
            if not (blocks := [each for each in outline.passages if as_passage(name, each) in beyond]):
                continue
            text = excerpt(outline, blocks).strip("\r\n")
            text = text if text.startswith("# ") else f"# From {name}\n\n{text}"
            label = _(
                "Copy passages of {name} to the end of {destination}.", name=name, destination=destination
            )
            if earlier := planner.planned(planner.workspace / destination):
                label = f"{earlier.label} {label}"
            planner.write_text(label, destination, append_block(planner.text(destination), text))
            planner.own_lines |= stripped_lines(text)
            planner.notes.append(
                ngettext(
                    "OpenClaw {release} leaves out {n} passage of {name}, so it is copied to {destination}.",
                    "OpenClaw {release} leaves out {n:,} passages of {name}, "
                    "so they are copied to {destination}.",
                    len(blocks),
                    release=self._agent.release.label,
                    name=name,
                    destination=destination,
                )
            )

    def offer_room(self, at_least: Sequence[int] = (0, 0)) -> None:
        """Offers the smallest size limits that let the most through, and names what still does not arrive."""
        planner, now = self._planner, (self._agent.file_budget, self._agent.total_budget)
        least = [min(max(own, other), own + _MOST_ADDED) for own, other in zip(now, at_least, strict=True)]
        tried = [(least[0] + added, least[1] + added) for added in range(0, _MOST_ADDED + 1, _STEP)]
        fewest = len(self.missing(tried[-1]))
        wanted = next(each for each in tried if len(self.missing(each)) <= fewest)
        cost = _("Every reply may then send more to the model, which costs more.")
        options = [
            Option(
                "limits=raise",
                _("Raise them to {0:,} characters a file, and {1:,} in all").format(*wanted),
                cost,
            ),
            Option("limits=keep", _("Keep them at {0:,} and {1:,}").format(*now)),
        ]
        prompt = _("Should the size limits make room?")
        is_raised = wanted != now and planner.pick_one(prompt, options) == options[0].key
        if is_raised:
            set_budgets(planner.config, planner.agent, *wanted)
        planner.notes += counted(self.missing(wanted if is_raised else now))


def keep_arriving(planner: Planner) -> str:
    snapshot, release = planner.snapshot, planner.choices.release
    update = Update.ahead(snapshot, release) if release else Update.behind(snapshot)
    planner.expected = update.expected()
    if update.has_moved or not missing_from(update.sent(), planner.expected):
        raise NothingToDo(_("There is no passage that this would keep."))
    arrival = ArrivalPlanner(planner, update.new.agent, update.new.files)
    arrival.copy_what_cannot_arrive({name: planner.outline(name) for name in _DESTINATIONS})
    arrival.offer_room()
    if not (planner.edits or planner.config.changes):
        planner.blocker = _("Neither a copy nor more room would bring these passages into a chat.")
    return _("Every private chat will start with these passages. Nothing is taken out of any file.")
