"""Compares what reaches an agent under two releases of OpenClaw, before an update or after it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from memlight.api.next_steps import Repair
from memlight.api.updates import MissingPassage, ReleaseComparison
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers.recall import faded_notes
from memlight.engine.check.layers.workspace import untested_notice
from memlight.engine.check.report import Report
from memlight.engine.memory.arrival import (
    Files,
    after_migration,
    arriving,
    as_passage,
    missing_from,
    written_passages,
)
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.memory import dreaming
from memlight.engine.openclaw.memory.first_run import FIRST_RUN, RULES
from memlight.engine.openclaw.memory.startup import USER_CAP
from memlight.engine.openclaw.memory.tool_notes import HEARTBEAT, TOOL_NOTES, has_own_words, memory_sizes
from memlight.engine.openclaw.memory.trust import USER
from memlight.engine.openclaw.release import NEWEST, parse_release
from memlight.engine.store.store import ReleaseBaseline
from memlight.engine.text.keys import find_keys, masked_with
from memlight.engine.text.outline import Outline
from memlight.engine.text.page import plain
from memlight.files.paths import real
from memlight.model.actions import may_lead
from memlight.model.catalogue import headline
from memlight.model.language import _, listed, ngettext
from memlight.model.plan import Choices, StartupPassage
from memlight.model.vocabulary import Action, Layer, Light
from memlight.model.work import Refused

_MOST_SHOWN, _LONGEST_SHOWN = 50, 200
_REWORDED = 200  # characters that an update may take out of the template in AGENTS.md


class Update:
    """One agent under an `old` and a `new` release. One of the two is a prediction."""

    def __init__(
        self, old: AgentSnapshot, new: AgentSnapshot, baseline: ReleaseBaseline | None = None
    ) -> None:
        self.old, self.new, self.baseline = old, new, baseline

    @classmethod
    def ahead(cls, snapshot: AgentSnapshot, label: str | None) -> "Update":
        snapshot.require_settings()
        release, installed = parse_release(label or NEWEST.label), snapshot.agent.installation.known_release
        if not (release and release.trust_known and release.number <= NEWEST.number):
            message = _(
                "Memlight does not know how OpenClaw {release} behaves. The newest it knows is {newest}."
            )
            raise Refused(message.format(release=label, newest=NEWEST.label))
        if not installed:
            raise Refused(_("Memlight cannot tell which release of OpenClaw is installed."))
        if release.number < installed.number or (not label and release.number == installed.number):
            message = _("OpenClaw {installed} is installed, and Memlight knows no newer release.")
            older = _("OpenClaw {release} is older than the installed {installed}.")
            raise Refused((older if label else message).format(release=label, installed=installed.label))
        target = structs.replace(snapshot.target, as_release=release.label)
        return cls(snapshot, AgentSnapshot(snapshot.services, target))

    @classmethod
    def behind(cls, snapshot: AgentSnapshot) -> "Update":
        snapshot.require_settings()
        if not (baseline := snapshot.kept.releases.load().before_update):
            raise Refused(_("Memlight has seen no update of OpenClaw for this agent."))
        target = structs.replace(snapshot.target, as_release=baseline.release)
        return cls(AgentSnapshot(snapshot.services, target, Path(baseline.workspace)), snapshot, baseline)

    @property
    def has_moved(self) -> bool:
        return real(self.old.workspace) != real(self.new.workspace)

    def new_files(self) -> Files:
        return self.new.files if self.baseline else after_migration(self.old.files, self.new.files)

    def expected(self) -> list[StartupPassage]:
        """What arrived under the old release. A file that arrived whole has to still, whatever joined it."""
        old, baseline = self.old, self.baseline
        found = arriving(old.agent, old.files, old.state, baseline.budgets if baseline else None)
        whole = set(baseline.whole if baseline else ()) - {FIRST_RUN, HEARTBEAT}
        for name in (name for name in old.files if name in whole):
            blocks = written_passages(old.agent, name, Outline(old.files[name].text))
            found += [as_passage(name, block) for block in blocks]
        return found

    def sent(self) -> list[StartupPassage]:
        return arriving(self.new.agent, self.new_files(), self.new.state)

    def starts_fading(self) -> bool:
        is_new = self.new.agent.fades_dated_notes and not self.old.agent.fades_dated_notes
        is_unanswered = self.new.indexes_notes and self.new.preferences.old_notes is None
        return is_new and is_unanswered and bool(faded_notes(self.new))


def counted(passages: Sequence[StartupPassage]) -> list[str]:
    """A sentence for each file that has some of these passages, which no chat starts with."""
    return [
        ngettext(
            "Chats no longer start with {n} passage of {name}.",
            "Chats no longer start with {n:,} passages of {name}.",
            count,
            name=name,
        )
        for name, count in Counter(each.path for each in passages).items()
    ]


def as_shown(files: Files, passages: Sequence[StartupPassage]) -> tuple[MissingPassage, ...]:
    """Masked by the whole files, since a secret's label may be outside a passage."""
    keys = [key for file in files.values() for key in find_keys(file.text)] if passages else []
    return tuple(
        MissingPassage(each.path, plain(masked_with(each.text, keys))[:_LONGEST_SHOWN])
        for each in passages[:_MOST_SHOWN]
    )


def _losses(update: Update, lost: Sequence[StartupPassage]) -> Iterator[str]:
    old, new = update.old.agent, update.new.agent
    if update.has_moved:
        yield _("The agent works in {new} instead of {old}.", new=new.workspace, old=old.workspace)
    yield from counted(lost)
    if new.release.traits.caps_user_file and any(each.path == USER for each in lost):
        yield _(
            "{name} is cut at {count:,} characters, and no setting lifts that.", name=USER, count=USER_CAP
        )
    if update.starts_fading():
        yield _("Daily notes fade from search: what is over a month old is unlikely to come back.")
    if (update.baseline.searches if update.baseline else old.indexes_notes) and not new.indexes_notes:
        yield _("The agent can no longer search its notes.")
    if (plugin := plugins.ungranted(new)) and not plugins.ungranted(old):
        message = _(
            "{name} recalls nothing until it is allowed into chats, which Memlight can do after the update."
        )
        yield message.format(name=plugins.described(plugin).name)
    if plugins.drops_memory_file(new) and not plugins.drops_memory_file(old):
        yield _("With this agent’s memory plugin, chats no longer start with MEMORY.md or USER.md.")


def _others(update: Update, gained: int) -> Iterator[str]:
    old, new = update.old.agent, update.new.agent
    was, now = old.release.traits, new.release.traits
    if gained:
        yield ngettext("Chats start with {n} passage more.", "Chats start with {n:,} passages more.", gained)
    if now.drops_tool_notes and not was.drops_tool_notes and not update.baseline:
        if has_own_words(update.old.files[TOOL_NOTES].text):
            yield _(
                "TOOLS.md is no longer loaded. The update’s last step, OpenClaw’s “doctor”, moves its text "
                "into AGENTS.md. This forecast counts on that."
            )
        if written_passages(old, HEARTBEAT, Outline(update.old.files[HEARTBEAT].text)):
            yield _("HEARTBEAT.md is no longer loaded. The update moves its text to the heartbeat’s own job.")
    if dreaming.adds_to_memory(new) and not dreaming.adds_to_memory(old):
        yield _("Dreaming is on: at night, OpenClaw adds notes that it often recalls to MEMORY.md.")
    if now.private_groups and not was.private_groups:
        yield _("Group chats no longer start with MEMORY.md.")
    if old.other_memory_plugin and not new.other_memory_plugin:
        yield _("OpenClaw’s own search takes the place of {name}.", name=old.other_memory_plugin)


def _compared(update: Update) -> ReleaseComparison:
    expected, sent = update.expected(), update.sent()
    lost, choices = missing_from(sent, expected), Choices(release=update.new.target.as_release)
    losses, gained = tuple(_losses(update, lost)), {x.text for x in sent} - {x.text for x in expected}
    wanted = {
        Action.KEEP_ARRIVING: lost and not update.has_moved,
        Action.KEEP_NOTES_FINDABLE: update.starts_fading(),
    }
    return ReleaseComparison(
        title="",
        is_harmless=not losses,
        losses=losses,
        passages=as_shown(update.old.files, lost),
        others=tuple(_others(update, 0 if update.baseline else len(gained))),
        repairs=tuple(Repair(action, choices=choices) for action in wanted if wanted[action]),
    )


def forecast(snapshot: AgentSnapshot, release: str | None) -> ReleaseComparison:
    update = Update.ahead(snapshot, release)
    found = _compared(update)
    title = _("On OpenClaw {release}, {agent} would lose some of its memory")
    if found.is_harmless:
        title = _("On OpenClaw {release}, {agent} should keep all of its memory")
    return structs.replace(
        found, title=title.format(release=update.new.agent.release.label, agent=snapshot.agent.name)
    )


def _shrunken(update: Update) -> Iterator[str]:
    """Text that is in no file any more cannot be compared, so it rules out that all is as it was."""
    if not (baseline := update.baseline) or update.has_moved:
        return
    then, now = Counter(baseline.sizes), Counter(memory_sizes(update.old.files))
    if not now[TOOL_NOTES]:
        then[RULES] += then.pop(TOOL_NOTES, 0)
    now[RULES] += _REWORDED
    shorter = list(then - now)
    if update.new.note_count < baseline.notes:
        shorter.append(_("the notes"))
    if shorter:
        yield _(
            "There is less in {names} than before the update. A backup or Changes may have it.",
            names=listed(shorter),
        )


def review(snapshot: AgentSnapshot, report: Report) -> ReleaseComparison:
    """Adds the lights that the update has turned red. Where one of them is unknown, so is the result."""
    update = Update.behind(snapshot)
    found, known = _compared(update), update.baseline.failing if update.baseline else ()
    failed = [
        each for each in report.diagnosis.findings if each.light is Light.FAIL and each.layer not in known
    ]
    actions = [action for each in failed for action in report.details[each.layer].actions if may_lead(action)]
    losses = (*found.losses, *map(headline, failed))
    unknown = [
        each
        for layer in (Layer.BOOTSTRAP, Layer.INDEX)
        if (each := report.diagnosis[layer]).light is Light.UNKNOWN
    ]
    doubts = [*_shrunken(update), *map(headline, unknown), *filter(None, [untested_notice(snapshot)])]
    is_harmless = False if losses else None if doubts else True
    title = {
        True: _("OpenClaw was updated to {release}, and all that reached {agent} before still does"),
        False: _("Since the update to OpenClaw {release}, some memory no longer reaches {agent}"),
        None: _(
            "OpenClaw was updated to {release}, and Memlight cannot tell whether all still reaches {agent}"
        ),
    }[is_harmless]
    return structs.replace(
        found,
        title=title.format(release=snapshot.agent.release.label, agent=snapshot.agent.name),
        is_harmless=is_harmless,
        losses=losses,
        others=(*doubts, *found.others),
        repairs=(*map(Repair, actions[:1]), *found.repairs),
    )
