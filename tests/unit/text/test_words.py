import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.outline import Outline
from memlight.engine.text.similarity import MissingPassages, on_the_same_matter
from memlight.engine.text.words import find_phrase, replace_phrase
from tests.support.memories import FAMILY


@pytest.mark.parametrize(
    ("text", "phrase", "replaced"),
    [
        ("Ann, Anna and ANN’s planning", "ann", "X, Anna and X’s planning"),
        ("José und JOSÉ", "jose", "X und X"),
        ("Mi papá come papa", "papá", "Mi X come papa"),
        (unicodedata.normalize("NFD", "Ask Zoé."), "Zoé", "Ask X."),
        (
            "12 Elm Road, not 112 Elm Road or 12 Elm Roadside",
            "12 elm road",
            "X, not 112 Elm Road or 12 Elm Roadside",
        ),
        ("**Marta**\n  Berg", "Marta", "**X**\n  Berg"),
        ("我和王芳去杭州", "王芳", "我和X去杭州"),
        ("민수가 민순이를 만났다", "민수", "X가 민순이를 만났다"),
        ("密码是4471号", "4471", "密码是X号"),
        ("It is $unny!r7#Tail$99! now", "$unny!r7#Tail$99!", "It is X now"),
        ("PIN 4471 or 44 71, not 447 1a", "4471", "PIN X or 44 71, not 447 1a"),
    ],
)
def test_only_whole_words_are_replaced(text, phrase, replaced):
    assert replace_phrase(text, phrase, "X") == replaced


@given(st.text(max_size=40), st.sampled_from(["Marta Berg", "王芳", "Zoé", "4471"]), st.text(max_size=40))
def test_a_phrase_is_found_whatever_stands_around_it(before, phrase, after):
    text = f"{before} {phrase} {after}"
    assert (len(before) + 1, len(before) + 1 + len(phrase)) in find_phrase(text, phrase)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Ben is allergic to penicillin.", "Penicillin allergy: Ben", True),
        ("安娜对花生过敏书包里有药", "安娜对花生过敏，书包里有药。", True),
        ("민수는 땅콩 알레르기가 있다", "땅콩 알레르기: 민수", True),
        ("Ben is allergic to penicillin.", "Ben is swimming on Tuesdays.", False),
        (
            "Ben is allergic to penicillin.",
            f"Ben {FAMILY.split('Anna')[1].replace(chr(10), ' ')} penicillin",
            False,
        ),
    ],
)
def test_a_new_wording_is_one_passage_that_says_the_same(old, new, same):
    missing, blocks = MissingPassages(), Outline(old).passages
    missing.add(blocks, among=blocks)
    assert bool(missing.take(Outline(new).passages[0])) is same


KNOWN = """\
- Name: Sam Okoro
- Sam lives in Leeds with two cats.
- Home address: 12 Elm Street, Leeds
- Dentist: Dr. Patel, Thursdays at 3 pm
- Diet: eats everything but shellfish
- Prefers tea to coffee.
- 牙医：王医生，周四下午
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("Sam is vegetarian now.", []),
        ("Sam’s diet is vegetarian now.", ["Diet"]),
        ("My new dentist is Dr. Okafor, at the address 40 Elm Street.", ["Dentist"]),
        ("Prefers the window seat.", []),
        ("Sam lives in York with two cats.", ["Sam lives"]),
        ("牙医换成李医生了", ["牙医"]),
    ],
)
def test_only_passages_on_the_same_matter_are_close(typed, offered):
    found = [block.text for block in on_the_same_matter(typed, Outline(KNOWN).passages)]
    assert len(found) == len(offered) and all(map(str.startswith, found, offered))
