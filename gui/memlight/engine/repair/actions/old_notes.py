"""The two answers to daily notes that fade: undated copies, or letting them."""

from msgspec import structs

from memlight.engine.agent.recipients import recipient
from memlight.engine.check.layers.search import known_obstacle
from memlight.engine.memory.updates import Update
from memlight.engine.openclaw.agent import config_edits
from memlight.engine.openclaw.memory.notes import COPIES_FOLDER, copied_day
from memlight.engine.recall.copies import MOST_COPIES, edited_copies, orphans, untrusted, wanted_copies
from memlight.engine.recall.pieces import SIZES
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.keys import masked
from memlight.files.paths import is_folder
from memlight.model.language import _, listed
from memlight.model.plan import Option
from memlight.model.work import Refused

_MORE_RESULTS = 12
_CHARACTERS_A_TOKEN, _TOKENS_AROUND_A_RESULT = 4, 70


def _ticked_untrusted(planner: Planner) -> tuple[str, ...]:
    """The hashes of the untrusted notes that the owner ticks. A note that changes has to be ticked again."""
    hashes, earlier = planner.snapshot.notes.hashes, planner.preferences.copied_untrusted
    names = untrusted(planner.snapshot)
    options = [
        Option(name, name, masked(" ".join(planner.snapshot.notes[name].split()))[:200]) for name in names
    ]
    prompt = _(
        "OpenClaw warns the agent of these notes. A copy has no such warning, so tick only those you trust."
    )
    unticked = {name for name in names if hashes[name] not in earlier}
    chosen = planner.pick_many(prompt, options, may_be_empty=True, unticked=unticked)
    return tuple(sorted(hashes[name] for name in chosen))


def _offer_more_results(planner: Planner) -> None:
    now = planner.agent.result_count
    if now >= _MORE_RESULTS:
        return
    tokens = round((_MORE_RESULTS - now) * (SIZES[1] // _CHARACTERS_A_TOKEN + _TOKENS_AROUND_A_RESULT), -2)
    cost = _(
        "It finds a little more, and each search costs up to about {tokens:,} tokens more.", tokens=tokens
    )
    options = [Option("same", _("{n}, as now", n=now)), Option("more", str(_MORE_RESULTS), cost)]
    if planner.pick_one(_("How many results should a search give the agent?"), options) == "more":
        config_edits.return_more_results(planner.config, planner.agent, _MORE_RESULTS)


def _tell_of_orphans(planner: Planner) -> None:
    if days := sorted({copied_day(name) or "" for name in orphans(planner.snapshot)}):
        message = _(
            "The notes of {days} are gone, and their copies go too. To keep one, move it out of {folder}."
        )
        planner.notes.append(message.format(days=listed(days), folder=COPIES_FOLDER))


def keep_notes_findable(planner: Planner) -> str:
    snapshot = planner.snapshot
    coming = Update.ahead(snapshot, planner.choices.release).new if planner.choices.release else snapshot
    if not coming.agent.fades_dated_notes:
        raise Refused(_("With this version of OpenClaw, daily notes do not fade."))
    if obstacle := known_obstacle(snapshot):
        raise obstacle
    _offer_more_results(planner)
    ticked = _ticked_untrusted(planner)
    planner.preferences = structs.replace(planner.preferences, old_notes="copied", copied_untrusted=ticked)
    wanted = wanted_copies(snapshot, planner.preferences)
    if not wanted.contents:
        planner.blocker = _("There is no daily note to copy.")
    new = [content for name, content in wanted.contents.items() if name not in snapshot.notes.hashes]
    message = _("{notes:,} daily notes become {count:,} small files in {folder}.")
    planner.notes.append(message.format(notes=wanted.notes, count=len(wanted.contents), folder=COPIES_FOLDER))
    if wanted.left_out:
        message = _("The {count:,} oldest notes are left out: Memlight makes at most {most:,} files.")
        planner.notes.append(message.format(count=wanted.left_out, most=MOST_COPIES))
    _tell_of_orphans(planner)
    if edited := edited_copies(snapshot):
        planner.notes.append(
            _("These copies were edited, and stay as they are: {names}.", names=listed(edited))
        )
    if new and (service := recipient(snapshot)):
        message = _("To index them, OpenClaw sends about {tokens:,} tokens to {service}.")
        planner.notes.append(
            message.format(tokens=sum(map(len, new)) // _CHARACTERS_A_TOKEN, service=service)
        )
    planner.notes.append(
        _("The copies follow your edits in Memlight. With automatic checks, they follow new notes too.")
    )
    planner.sync = planner.syncs_copies = True
    return _(
        "Memlight keeps undated copies of the daily notes, which do not fade. The notes stay as they are."
    )


def let_notes_fade(planner: Planner) -> str:
    planner.preferences = structs.replace(planner.preferences, old_notes="fading", copied_untrusted=())
    planner.sync = planner.syncs_copies = is_folder(planner.workspace / COPIES_FOLDER)
    if planner.syncs_copies:
        planner.notes.append(_("Memlight’s undated copies are removed."))
        _tell_of_orphans(planner)
    return _("Memlight no longer warns that old notes fade.")
