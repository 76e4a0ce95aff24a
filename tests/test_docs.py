import re
from pathlib import Path

from tools import lights_page

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_page_of_lights_matches_the_catalogue():
    assert lights_page.PAGE.read_text(encoding="utf-8") == lights_page.render()


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")) for page in PAGES}
    assert [link for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {str(page.relative_to(ROOT)) for page in PAGES[1:]} <= set(links[PAGES[0]])
