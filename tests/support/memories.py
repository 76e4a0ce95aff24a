"""Believable memories in three languages, generated Markdown, and a look into all that Memlight stores."""

import base64
import random
import re
import sqlite3
import zlib
from contextlib import closing
from datetime import date, timedelta

from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

FAMILY = """\
# Memory

## Anna

### Health

- Allergic to peanuts, and carries an EpiPen in her school bag.
- Sees Dr. Whitlock for her asthma every March.

### School

- Year 6 at Leith Primary
  - Swimming on Tuesdays
  - Teacher: Mr. Adeyemi

## Ben

### Health

- Allergic to peanuts, and carries an EpiPen in her school bag.
- Penicillin gave him a rash in 2024, so tell any doctor.

### School

- Year 3 at Leith Primary
  - Swimming on Tuesdays
  - Teacher: Ms. Kowalczyk

## House

- Dentist: Dr. Patel, Thursdays at 3 pm
- Home address: 12 Elm Road, Leith
- The boiler was last serviced by McRae & Sons in October.
"""

# People, things, what is said of a thing, and three wordings of a fact: as noted, reworded, and shortened.
LANGUAGES = {
    "English": (
        "Anna,Ben,Priya,Tomasz,Grandpa,Mireille,Okafor,Lucia,Henrik,Yusuf,Rosalind,Kenji",
        "passport,bicycle,piano,lease,allotment,camera,kayak,thesis,greenhouse,van,laptop,tent,violin,visa,"
        "boiler,scooter,wardrobe,telescope,aquarium,caravan",
        "needs renewing,is being repaired,was insured,goes into storage,has been promised,must be collected,"
        "is due for inspection,will be sold,was paid for,gets delivered",
        "Leith,Porto,Utrecht,Galway,Bremen,Turin,Malmö,Gdańsk,Lyon,Graz,Bilbao,Ghent",
        (
            "{who} said that the {thing} {state} in {place}, reference {number}.",
            "{who}’s {thing}: {state} in {place} (ref. {number})",
            "{who}, {thing}, {place}, {number}",
        ),
    ),
    "Chinese": (
        "安娜,小明,王芳,爷爷,李老师,陈医生,张伟,刘洋,外婆,赵磊,孙悦,周杰",
        "护照,自行车,钢琴,租约,菜园,相机,皮划艇,论文,温室,货车,"
        "电脑,帐篷,小提琴,签证,锅炉,滑板,衣柜,望远镜,鱼缸,房车",
        "需要续期,正在修理,已经投保,要放进仓库,答应借出,必须取回,快要年检,打算卖掉,已付清款,等待送达",
        "杭州,成都,苏州,青岛,厦门,昆明,西安,大连,武汉,长沙,宁波,桂林",
        (
            "{who}说{thing}{state}地点在{place}编号{number}",
            "{who}的{thing}，在{place}{state}（编号 {number}）。",
            "{who}：{thing}，{place}，{number}",
        ),
    ),
    "Korean": (
        "민수,지영,서준,할머니,하은,도윤,수빈,예준,지호,채원,삼촌,유진",
        "여권,자전거,피아노,계약서,텃밭,카메라,카약,논문,온실,트럭,"
        "노트북,텐트,바이올린,비자,보일러,스쿠터,옷장,망원경,어항,캠핑카",
        "갱신해야 한다,수리 중이다,보험에 들었다,창고에 보관한다,빌려주기로 했다,"
        "찾아와야 한다,검사를 받는다,판매할 예정이다,결제를 마쳤다,배송을 기다린다",
        "부산,대구,인천,광주,전주,강릉,제주,수원,여수,춘천,포항,경주",
        (
            "{who}가 말하기를 {thing}은 {place}에서 {state}, 번호 {number}.",
            "{who}의 {thing}: {place}에 {state} (번호 {number})",
            "{who} {thing} {place} {number}",
        ),
    ),
}


class Fact:
    def __init__(self, language, chance):
        *lists, self._wordings = LANGUAGES[language]
        self.parts = dict(
            zip(
                ("who", "thing", "state", "place"),
                (chance.choice(each.split(",")) for each in lists),
                strict=True,
            )
        )
        self.parts["number"], self.wording = chance.randint(10000, 99999), 0

    def __str__(self):
        return self._wordings[self.wording].format(**self.parts)


def facts(count, language="English", seed=0):
    chance = random.Random(seed)
    return [f"- {Fact(language, chance)}\n" for _each in range(count)]


def all_that_memlight_keeps(agent):
    """With what is packed or encoded spelled out."""
    for path in filter(lambda path: path.is_file(), agent.services.store.data_dir.rglob("*")):
        yield (content := path.read_bytes())
        yield from map(base64.b64decode, re.findall(rb'"content": "([^"]*)"', content))
        if path.name == "ledger.sqlite":
            with closing(sqlite3.connect(path)) as database:
                for table in ("files", "removals", "last_trusted"):
                    rows = database.execute(f"SELECT packed FROM {table} WHERE packed NOT NULL").fetchall()
                    yield from (zlib.decompress(packed) for (packed,) in rows)


def is_kept(agent, words):
    plain, wide = (re.escape(words.encode(codec)) for codec in ("utf-8", "utf-16-le"))
    if words.isdigit():  # a short number stands in hashes and times by chance
        plain = rb"(?<![0-9a-f.])%b(?![0-9a-f])" % plain
    return any(re.search(plain + b"|" + wide, content) for content in all_that_memlight_keeps(agent))


def trails(text):
    """Each passage with the headings and parent items above it, learned without Memlight's outline."""
    found, headings = [], []

    def walk(node, items):
        for child in node.children:
            above = (*(title for _level, title in headings), *items)
            if child.type == "heading":
                level, title = int(child.tag[1]), child.children[0].content
                headings[:] = [each for each in headings if each[0] < level]
                headings.extend([(level, title)] if title != "Memory" else [])
            elif child.type == "list_item":
                own = child.children[0].children[0].content.split("\n")[0]
                walk(child, (*items, own))
            elif child.type == "paragraph":
                trail = above[:-1] if node.type == "list_item" and child is node.children[0] else above
                found.extend((trail, line) for line in child.children[0].content.split("\n"))
            elif child.type == "fence":
                found.extend((above, line.strip()) for line in child.content.splitlines())
            elif child.type == "tbody":
                found.extend((above, " ".join(cell.children[0].content for cell in row)) for row in child)
            elif child.type != "thead":
                walk(child, items)

    walk(SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text.removeprefix("\ufeff"))), ())
    return found


_SAID = st.sampled_from(
    [
        "Allergic to peanuts, and carries an EpiPen",
        "Status: cancelled",
        "Owes Marta for the concert tickets",
        "Swimming on Tuesdays at the Leith baths",
        "对花生过敏，书包里有肾上腺素笔",
        "치과 예약은 목요일 오후 3시",
        "Zahnarzt am Donnerstag, Überweisung mitbringen",
        "The spare key is with Mrs. Okafor next door",
    ]
)
_ITEMS = st.lists(st.tuples(st.integers(0, 2), _SAID), min_size=1, max_size=5)


def _list(items, bullet):
    depth, lines = -1, []
    for wanted, said in items:
        depth = min(wanted, depth + 1)
        lines.append(f"{'  ' * depth}{bullet} {said}\n")
    return "".join(lines)


_BLOCKS = st.one_of(
    st.builds(_list, _ITEMS, st.sampled_from("-*")),
    st.builds(_list, _ITEMS, st.just("-")),
    st.sampled_from(["## Anna\n", "## Ben\n", "### Health\n", "### Health\n", "## 家庭\n", "#### Marta\n"]),
    st.lists(_SAID, min_size=1, max_size=3).map(lambda lines: "".join(f"{line}\n" for line in lines)),
    st.lists(_SAID, min_size=1, max_size=3).map(
        lambda rows: "| who | what |\n|---|---|\n" + "".join(f"| Ben | {row} |\n" for row in rows)
    ),
    st.lists(st.sampled_from(["host: nas.local", "port: 8080", "# Health", "- user: anna"]), min_size=1).map(
        lambda lines: "```yaml\n" + "".join(f"{line}\n" for line in lines[:4]) + "```\n"
    ),
)
markdown = st.builds(
    lambda title, blocks, end: (title + "\n".join(blocks)).replace("\n", end),
    st.sampled_from(["# Memory\n\n", "# Memory\n\n", ""]),
    st.lists(_BLOCKS, min_size=3, max_size=12),
    st.sampled_from(["\n", "\n", "\r\n"]),
)


def daily_notes(count, apart=8):
    """That many daily notes of four facts each, from yesterday back, by their paths."""
    lines, days = facts(4 * count), (date.today() - timedelta(1 + apart * each) for each in range(count))
    return {
        f"memory/{day}.md": f"# {day}\n\n" + "".join(lines[4 * at : 4 * at + 4])
        for at, day in enumerate(days)
    }
