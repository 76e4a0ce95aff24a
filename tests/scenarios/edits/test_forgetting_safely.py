"""What only resembles the words, or only stands near them, is not changed unseen."""

import sqlite3
from contextlib import closing

import pytest

from memlight.api.memory import ReviewMemory
from memlight.model.plan import PickMany, Place
from memlight.model.vocabulary import Action, Depth, Layer, State
from memlight.model.work import Refused
from tests.support.memories import FAMILY, is_kept
from tests.support.openclaw import on_disk

FILES, WORDS, CORRECT = Depth.FILES, Action.FORGET_WORDS, Action.CORRECT_PASSAGE


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def ticks(preview):
    """Whether each option starts ticked, by its label."""
    forms = (form for form in preview.forms if isinstance(form, PickMany))
    return {option.label: option.key in form.chosen for form in forms for option in form.options}


@pytest.mark.parametrize(
    ("typed", "exact", "alike"),
    [
        ("200", "The deposit is 200 euros.", "The rent is 1,200 euros."),
        ("12", "Bus 12 goes there.", "It is due on 2026-03-12."),
        ("2", "Flat 2 is ours.", "It costs 2 000 euros."),
        ("Don", "Don has the key.", "Don’t feed the cat nuts."),
        ("Will", "Will has the key.", "The rent will rise in May."),
        ("Ann", "Ann has the key.", "Mary-Ann plays the oboe."),
        ("C", "Writes C at work.", "Learns C++ at night."),
        ("C++", "Learns C++ at night.", "Takes vitamin C daily."),
        ("Elm Road", "Lives on elm road.", "Planted an elm. Road works follow."),
        ("Sven", "Sven’s boat is red.", "Write to sven@example.org."),
        ("Sven", "Call Sven.", "See https://example.org/sven for photos."),
        ("Sven", "Ring Sven, please.", "Svens båt är röd."),
        ("papá", "Mi papá vive en Quito.", "No come papa frita."),
        ("Анна", "Анна живёт в Риге.", "Позвонить Анне в среду."),
        ("أحمد", "أحمد طبيب", "اتصل بأحمد غدا"),
    ],
)
def test_what_only_resembles_the_words_is_listed_unticked_and_stays(ada, typed, exact, alike):
    ada.write("MEMORY.md", f"- {exact}\n- {alike}\n")
    ada.check(FILES)
    assert ticks(ada.preview(WORDS, FILES, text=typed)) == {exact: True, alike: False}
    ada.repair(WORDS, FILES, text=typed)
    assert ada.memory.read_text() == f"- {alike}\n"


def test_a_replacement_leaves_numbers_addresses_and_the_cells_of_a_table_whole(ada):
    text = "- Pay 200 of the 1,200 at example.org/200.\n\n| Who | Owes |\n|---|---|\n| Ben | 200 |\n"
    ada.write("MEMORY.md", text)
    ada.repair(WORDS, FILES, text="200", replacement="5|6")
    assert ada.memory.read_text() == text.replace("Pay 200", "Pay 5|6").replace("| 200", "| 5\\|6")


def test_a_replacement_leaves_list_numbers_and_what_is_already_right(ada):
    ada.write("MEMORY.md", "1. Ann and Ann Lee\n2. Flat 2\n")
    ada.repair(WORDS, FILES, text="2", replacement="7")
    ada.repair(WORDS, FILES, text="Ann", replacement="Ann Lee")
    assert ada.memory.read_text() == "1. Ann Lee and Ann Lee\n2. Flat 7\n"


def test_no_unticked_passage_goes_with_its_parent(ada):
    ada.write("MEMORY.md", "- Sven has the key.\n  - Mail sven@example.org\n")
    (form,) = (each for each in ada.preview(WORDS, FILES, text="Sven").forms if isinstance(each, PickMany))
    assert len(form.chosen) == 2
    assert "nested" in ada.preview(WORDS, FILES, text="Sven", many=frozenset([form.options[0].key])).blocker


def test_the_name_of_a_deleted_note_is_named_as_a_place(ada):
    note = ada.write("memory/sven.md", "- Has a red boat.\n")
    ada.write("MEMORY.md", FAMILY + "- Sven has the key.\n")
    ada.check(FILES)
    note.unlink()
    ada.check(FILES)
    assert "the name of a file in Memlight" in str(ada.repair(WORDS, FILES, text="Sven").sentences)


@pytest.mark.parametrize("instead", ["studio", "  "])
def test_a_replacement_that_says_nothing_new_is_refused(ada, instead):
    assert ada.preview(WORDS, FILES, text="studio", replacement=instead).blocker


def test_lost_text_with_the_words_is_listed_and_can_be_spared(ada):
    lost = "- Marta Street is where the clinic is, second floor, ring twice.\n"
    ada.write("MEMORY.md", FAMILY + lost + "- Marta has the key.\n")
    ada.check(FILES)
    ada.write("MEMORY.md", "- Marta has the key.\n")
    ada.check(FILES)
    (form,) = (each for each in ada.preview(WORDS, FILES, text="Marta").forms if isinstance(each, PickMany))
    assert len(form.chosen) == 2
    many = frozenset(option.key for option in form.options if "Street" not in option.label)
    ada.repair(WORDS, FILES, text="Marta", many=many)
    ada.repair(Action.RESTORE_MEMORY, FILES)
    assert lost in ada.memory.read_text() and not is_kept(ada, "has the key")


def test_the_section_under_a_name_is_offered(ada):
    ada.write("MEMORY.md", "## Kemal\n- Allergic to nuts.\n\n## Mira\n- Plays the oboe.\n")
    assert ticks(ada.preview(WORDS, FILES, text="Kemal")) == {
        "Kemal": True,
        "Kemal › Allergic to nuts.": False,
    }


@pytest.mark.parametrize("forget", [{"text": "Lars"}, {"at": Place("MEMORY.md", 2)}])
def test_no_undo_brings_back_the_wording_before_a_correction(ada, forget):
    ada.write("MEMORY.md", "- Bins go out on Thursday.\n- Sven has the spare key.\n")
    ada.write("memory/keys.md", "- Sven has the spare key.\n")
    ada.repair(CORRECT, FILES, at=Place("MEMORY.md", 2), text="Lars has the spare key.")
    ada.repair(WORDS if "text" in forget else Action.FORGET_PASSAGE, FILES, **forget)
    ada.undo()
    assert ada.memory.read_text() == "- Bins go out on Thursday.\n"


def test_a_locked_ledger_is_not_taken_for_one_without_the_words(ada):
    ada.check(FILES)
    with closing(sqlite3.connect(ada.services.store.agent(ada.target).folder / "ledger.sqlite")) as db:
        db.execute("BEGIN EXCLUSIVE")
        with pytest.raises(Refused, match="cannot use its record"):
            ada.preview(WORDS, FILES, text="Marta")


@pytest.mark.parametrize("label", ["**{}**\n", "{}:\n", "\n**{}:**\n\n"])
def test_lists_under_two_labels_are_about_two_people(ada, label):
    fact = "- Allergic to peanuts, and carries an EpiPen.\n"
    text = label.format("Ayşe") + fact + "- Plays the oboe.\n" + label.format("Kemal") + fact
    ada.write("MEMORY.md", text)
    assert not ada.ask(ReviewMemory(ada.target))
    ada.repair(Action.FORGET_PASSAGE, FILES, at=Place("MEMORY.md", text.count("\n")))
    assert ada.memory.read_text() == text.removesuffix(fact)


def test_ordinary_capitalised_words_are_not_suggested_for_forgetting(ada):
    ada.write("MEMORY.md", "- Status: seen by Olga on Tuesday.\n- Status: paid.\n- Tuesday is bin day.\n")
    assert "still stands" not in str(
        ada.repair(Action.FORGET_PASSAGE, FILES, at=Place("MEMORY.md", 1)).sentences
    )


FACTS = [
    "Anna is allergic to peanuts",
    "The boiler warranty is in the blue folder",
    "Invoices go out on the first Monday",
    "The ferry leaves from pier seven",
    "Kemal prefers calls after lunch",
    "The accountant is called Ines Roy",
    "Paper comes from Holm in Bergen",
    "The van needs new winter tyres",
]
LISTED, JOINED = "".join(f"- {fact}.\n" for fact in FACTS), ". ".join(FACTS) + ".\n"


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        (LISTED, JOINED, State.OK),
        (JOINED, LISTED, State.OK),
        (JOINED, f"- {FACTS[0]}.\n- {FACTS[1]}.\n", State.MEMORY_LOST),
    ],
)
def test_a_list_joined_or_a_paragraph_split_is_no_loss(ada, old, new, state):
    for text in (old, new):
        ada.write("MEMORY.md", "# Memory\n\n" + text)
        found = ada.check(FILES).diagnosis[Layer.FILE].state
    assert found is state


def test_neighbouring_secrets_are_findings_of_their_own(ada):
    ada.write("MEMORY.md", "- Wifi password: Tr4ktor!9\n- Bank PIN is 4471\n")
    assert [each.first_line for each in ada.ask(ReviewMemory(ada.target))] == [1, 2]


def test_a_correction_leaves_the_structure_around_it(ada):
    ada.write(
        "MEMORY.md", "1. Dentist\n\n```\nmake\nmake install\n```\n\n| Who | Age |\n|---|---|\n| Ben | 9 |\n"
    )
    assert "how the text" in ada.preview(CORRECT, FILES, at=Place("MEMORY.md", 4), text="```").blocker
    with pytest.raises(Refused, match="text under it"):
        ada.preview(CORRECT, FILES, at=Place("MEMORY.md", 8), text="")
    ada.repair(CORRECT, FILES, at=Place("MEMORY.md", 1), text="2027. 1. 5. 치과")
    assert ada.memory.read_text().startswith("1. 2027. 1. 5. 치과\n")
