"""What shortening proposes for a MEMORY.md that is cut."""

from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.model.vocabulary import Action, Depth
from tests.support import recipes
from tests.support.homes import durable_folder
from tests.support.openclaw import on_disk
from tests.support.openclaw.dreams import promotion

LIMIT = 20_000
REPEAT = "- The framer in Leith wants every print two weeks before an opening.\n"


def proposed(agent, text):
    agent.write("MEMORY.md", text)
    plan = agent.preview(Action.CURATE_MEMORY, Depth.FILES)
    (form,) = plan.forms
    assert not plan.blocker
    return form, [option.label for option in form.sections.options if option.key in form.sections.chosen]


def scraps(days):
    said = (f"user: ok thanks, and what about parcel {number} for the depot" for number in range(1000))
    return "".join(
        promotion(f"2026-11-{day:02}", *(next(said) for _ in range(8))) for day in range(1, days + 1)
    )


def test_scraps_and_repeats_go_before_any_section(home):
    text = recipes.long_memory(sections=6) + "## Suppliers\n\n" + REPEAT * 12 + scraps(5)
    form, ticked = proposed(on_disk.healthy(home.folder), text)
    assert ticked[0] == "Lines that only repeat another"
    assert 0 < len(ticked[1:]) < 5 and all(label.startswith("Promoted") for label in ticked[1:])
    assert form.then.text.count(REPEAT) == 1 and form.then.text.count("Fact t") == 300
    assert "Topics: excerpts from earlier chats\n" in form.then.text


def test_the_pointer_names_the_topics_that_moved(home):
    form, ticked = proposed(on_disk.healthy(home.folder), recipes.long_memory(sections=10))
    (pointer,) = (line for line in form.then.text.split("\n") if "moved-from-memory.md" in line)
    assert pointer.endswith("Topics: " + "; ".join(ticked))


def test_a_long_section_gives_up_its_parts_in_order(home):
    _form, ticked = proposed(on_disk.healthy(home.folder), recipes.long_memory(sections=3, lines=150))
    assert [label.partition(" of ")[0] for label in ticked] == [
        f"Topic 0, part {n}" for n in range(1, len(ticked) + 1)
    ]


@settings(max_examples=15)
@given(st.lists(st.integers(5, 55), min_size=16, max_size=24).filter(lambda sizes: sum(sizes) > 420))
def test_no_section_could_have_stayed_and_there_is_room_to_grow(sizes):
    sections = [
        f"## Topic {topic}\n\n"
        + "".join(f"Fact t{topic:02}l{line:02} {'':.<37}\n" for line in range(size))
        + "\n"
        for topic, size in enumerate(sizes)
    ]
    with durable_folder() as folder:
        form, ticked = proposed(on_disk.healthy(folder), "# Memory\n\n" + "".join(sections))
    smallest = min(len(sections[int(label.split()[1])]) for label in ticked)
    assert form.then.raw < 0.9 * LIMIT
    assert form.then.raw + smallest > 0.87 * LIMIT
