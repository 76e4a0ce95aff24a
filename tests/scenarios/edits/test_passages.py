"""An edit changes what the owner pointed at, and nothing else."""

import pytest

from memlight.api.memory import ReadMemory
from memlight.api.repairs import ApplyRepair, BeginRepair, ChangeChoices
from memlight.engine.repair import preparation
from memlight.model.plan import Choices, PickMany, Place
from memlight.model.vocabulary import Action, Depth, Layer, State
from memlight.model.work import Refused
from tests.support.client import LocalClient
from tests.support.live import told
from tests.support.memories import FAMILY, trails
from tests.support.openclaw import on_disk
from tests.support.openclaw.dreams import promotion

FILES, CORRECT, FORGET = Depth.FILES, Action.CORRECT_PASSAGE, Action.FORGET_PASSAGE
ALLERGY = "- Allergic to peanuts, and carries an EpiPen in her school bag.\n"
RASH = "- Penicillin gave him a rash in 2024, so tell any doctor.\n"
BENS_ALLERGY = 20


@pytest.fixture
def ada(home):
    agent = on_disk.healthy(home.folder)
    agent.write("MEMORY.md", FAMILY)
    return agent


def clicked(agent, line, path="MEMORY.md"):
    passages = LocalClient(agent.services).ask(ReadMemory(agent.target, path)).passages
    return Place(path, line, pins=tuple(pin for first, last, pin in passages if first <= line <= last))


def ticks(plan):
    return next((form for form in plan.forms if isinstance(form, PickMany)), None)


@pytest.mark.parametrize("action", [FORGET, CORRECT])
def test_a_line_number_is_resolved_before_the_check_during_which_the_agent_writes(ada, monkeypatch, action):
    ada.write("MEMORY.md", "# Memory\n\n- The van is blue.\n- Tom is moving out.\n")
    slow_check = preparation.gather_before

    def while_the_agent_writes(*arguments):
        ada.write("MEMORY.md", ada.memory.read_text().replace("\n\n", "\n\n- Added above.\n"))
        return slow_check(*arguments)

    monkeypatch.setattr(preparation, "gather_before", while_the_agent_writes)
    client, choices = LocalClient(ada.services), Choices(at=Place("MEMORY.md", 4), text="")
    preview = client.ask(BeginRepair(ada.target, action, FILES, choices=choices)).preview
    client.ask(ApplyRepair(client.ask(ChangeChoices(preview.handle, choices)).handle))
    assert ada.memory.read_text() == "# Memory\n\n- Added above.\n- The van is blue.\n"


def test_a_pinned_passage_is_followed_under_its_own_trail(ada):
    place = clicked(ada, BENS_ALLERGY)
    shifted = FAMILY.replace("# Memory\n", "# Memory\n" + "\n- Added.\n" * 7)
    ada.write("MEMORY.md", shifted)
    ada.repair(CORRECT, FILES, at=place, text="")
    assert ada.memory.read_text() == shifted.replace(ALLERGY + RASH, RASH)


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        (FAMILY.replace(ALLERGY + RASH, RASH), "changed, moved or taken out"),
        (FAMILY.replace(ALLERGY + RASH, ALLERGY.replace("her", "his") + RASH), "changed, moved or taken out"),
        (FAMILY.replace(ALLERGY + RASH, RASH) + ALLERGY, "changed, moved or taken out"),
        (FAMILY.replace(RASH, "  - Only raw ones.\n" + RASH), "changed, moved or taken out"),
        (FAMILY.replace(RASH, RASH + ALLERGY), "unclear which is meant"),
    ],
    ids=["gone", "changed", "moved", "has a child", "twice"],
)
@pytest.mark.parametrize("after_the_preview", [False, True])
def test_a_passage_that_is_not_as_it_was_seen_is_refused(ada, changed, reason, after_the_preview):
    client, choices = LocalClient(ada.services), Choices(at=clicked(ada, BENS_ALLERGY))
    begin = BeginRepair(ada.target, FORGET, FILES, choices=choices)
    handle = client.ask(begin).preview.handle
    ada.write("MEMORY.md", changed)
    if after_the_preview:
        with pytest.raises(Refused, match=reason):
            client.ask(ApplyRepair(handle))
    else:
        assert reason in client.ask(begin).refusal
    assert ada.memory.read_text() == changed


def test_the_engine_refuses_a_yes_to_a_preview_that_later_evidence_changed(ada):
    client = LocalClient(ada.services)
    begin = BeginRepair(ada.target, Action.FORGET_WORDS, FILES, choices=Choices(text="Patel"))
    agreed = client.ask(begin).preview
    ada.write("memory/teeth.md", "- Dr. Patel is away in May.\n")
    with pytest.raises(Refused, match="changed the preview"):
        client.ask(ApplyRepair(agreed.handle, evidence=client.ask(begin).preview.handle))
    assert ada.memory.read_text() == FAMILY


@pytest.mark.parametrize("status", ["  Status: cancelled\n", "  - Status: cancelled\n"])
def test_forgetting_a_passage_leaves_the_same_line_elsewhere(ada, status):
    ada.write("MEMORY.md", f"- Job talks\n{status}- Roof repair\n{status}")
    note = ada.write("memory/trip.md", f"- Trip to Porto\n{status}\nStatus: cancelled\n")
    ada.repair(FORGET, FILES, at=Place("MEMORY.md", 1))
    assert ada.memory.read_text() == f"- Roof repair\n{status}"
    assert note.read_text() == f"- Trip to Porto\n{status}\nStatus: cancelled\n"


def test_forgetting_bens_allergy_leaves_annas_and_says_so(ada):
    result = ada.repair(FORGET, FILES, at=Place("MEMORY.md", BENS_ALLERGY))
    assert ada.memory.read_text() == FAMILY.replace(ALLERGY + RASH, RASH)
    assert "The words still stand in: MEMORY.md." in result.sentences


def test_correcting_an_item_keeps_its_children_and_removing_it_says_that_they_go(ada):
    ada.repair(CORRECT, FILES, at=Place("MEMORY.md", 12), text="Year 7 at Leith Academy")
    assert ada.memory.read_text() == FAMILY.replace("Year 6 at Leith Primary", "Year 7 at Leith Academy")
    assert (
        "2 passages that are nested"
        in ada.preview(CORRECT, FILES, at=Place("MEMORY.md", 12), text="").notes[0]
    )


def test_a_heading_is_not_taken_from_over_its_text(ada):
    with pytest.raises(Refused, match="heading with text under it"):
        ada.preview(CORRECT, FILES, at=Place("MEMORY.md", 16), text="")


def test_one_line_of_code_is_corrected_alone(ada):
    code = "```yaml\ndb:\n  host: nas\n  port: 5432\n  user: ada\n```\n"
    ada.write("MEMORY.md", code)
    ada.repair(CORRECT, FILES, at=Place("MEMORY.md", 4), text="port: 6543")
    assert ada.memory.read_text() == code.replace("5432", "6543")


@pytest.mark.parametrize(
    ("lost", "words"),
    [(ALLERGY + RASH, "peanuts"), ("  - Swimming on Tuesdays\n  - Teacher: Ms.", "swimming")],
)
def test_what_ben_lost_returns_to_ben_although_anna_has_the_same(ada, lost, words):
    ada.check(FILES)
    ada.write("MEMORY.md", FAMILY.replace(lost, lost.partition("\n")[2]))
    ada.repair(Action.RESTORE_MEMORY, FILES, text=words)
    assert ada.memory.read_text() == FAMILY


def test_tidying_takes_out_only_what_is_said_twice_of_the_same(ada):
    sums = (
        "+ 1200 EUR on the first of the month, Leith flat\n- 1200 EUR on the first of the month, Leith flat\n"
    )
    ada.write("MEMORY.md", FAMILY.replace(RASH, RASH * 2) + sums)
    ada.repair(Action.TIDY_MEMORY, FILES)
    assert ada.memory.read_text() == FAMILY + sums


def test_a_new_fact_takes_the_place_of_the_one_that_it_replaces(ada):
    typed = "The dentist is Dr. Okafor now, Mondays at 9."
    (option,) = ticks(ada.preview(Action.REMEMBER, FILES, text=typed)).options
    ada.repair(Action.REMEMBER, FILES, text=typed, many=frozenset([option.key]))
    assert ada.memory.read_text() == FAMILY.replace("Dentist: Dr. Patel, Thursdays at 3 pm", typed)
    assert not list(ada.workspace.glob("memory/remembered*"))


@pytest.mark.parametrize(
    "own", ["- Ben’s inhaler is the blue one.\n", "### Car\n\n- The MOT is due in May.\n"]
)
def test_lines_that_dreaming_dropped_are_its_loss_and_return_above_its_sections(ada, own):
    first, second = promotion("2026-11-01", "user: ok"), promotion("2026-11-02", "user: and the van?")
    ada.write("MEMORY.md", FAMILY + first + own)
    ada.check(FILES)
    ada.write("MEMORY.md", FAMILY + second)
    report = ada.check(FILES)
    assert report.diagnosis[Layer.FILE].state is State.MEMORY_LOST and "dreaming" in told(report)
    ada.repair(Action.RESTORE_MEMORY, FILES)
    assert ada.memory.read_text() == f"{FAMILY}\n## Restored notes\n\n{own}{second}"
    assert set(trails(FAMILY)) <= set(trails(ada.memory.read_text()))
    assert ada.check(FILES).diagnosis[Layer.FILE].state is State.OK
