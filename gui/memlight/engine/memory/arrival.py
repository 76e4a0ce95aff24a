"""Which passages of the startup files a new private chat gets, under any release or size limit."""

from collections.abc import Iterable, Mapping

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.disk import RootFile
from memlight.engine.openclaw.memory.first_run import FIRST_RUN, RULES
from memlight.engine.openclaw.memory.generated import template_lines
from memlight.engine.openclaw.memory.startup import cut_lines, predict_startup, with_content
from memlight.engine.openclaw.memory.tool_notes import HEARTBEAT, TOOL_NOTES, has_own_words, merged_into_rules
from memlight.engine.openclaw.memory.trust import WorkspaceState
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.engine.text.words import spelling
from memlight.model.plan import StartupPassage

Files = Mapping[str, RootFile]


def written_blocks(agent: Agent, name: str, outline: Outline) -> list[Block]:
    """The passages, headings and comments of a startup file that are not OpenClaw's template."""
    printed = template_lines(agent, name)
    # An update moves the template of TOOLS.md into AGENTS.md too.
    is_own = has_own_words if name in (TOOL_NOTES, RULES) else bool
    worded = (block for block in outline.blocks if block.kind is not BlockKind.TITLE and spelling(block.text))
    return [x for x in worded if is_own(outline.written(x)) and not printed.issuperset(outline.stripped(x))]


def written_passages(agent: Agent, name: str, outline: Outline) -> list[Block]:
    return [block for block in written_blocks(agent, name, outline) if block.is_passage]


def as_passage(name: str, block: Block) -> StartupPassage:
    return StartupPassage(name, "".join(block.trail[-1:]), block.identity[1])


def arriving(
    agent: Agent, files: Files, state: WorkspaceState, budgets: tuple[int, int] | None = None
) -> list[StartupPassage]:
    """Leaves out the files that instruct one occasion and hold no memory, and garbled ones."""
    found = []
    for file in predict_startup(agent, files, state, budgets).files:
        if file.withheld or file.name in (FIRST_RUN, HEARTBEAT) or "\0" in files[file.name].text:
            continue
        outline = Outline(text := files[file.name].text)
        unsent = frozenset() if file.fetched else cut_lines(text, file.cut) | file.filtered_lines
        for block in written_passages(agent, file.name, outline):
            first, last = outline.span(block)
            if unsent.isdisjoint(range(first, last + 1)):
                found.append(as_passage(file.name, block))
    return found


def missing_from(sent: Iterable[StartupPassage], expected: Iterable[StartupPassage]) -> list[StartupPassage]:
    """A passage may arrive in any file, as long as it is about the same subject."""
    there = {(subject, each.text) for each in sent for subject in (each.subject, "")}
    return [each for each in dict.fromkeys(expected) if (each.subject, each.text) not in there]


def after_migration(now: Files, then: Files) -> Files:
    """The startup files of a newer release, once the update has moved TOOLS.md into AGENTS.md."""
    if TOOL_NOTES in then or TOOL_NOTES not in now or not has_own_words(now[TOOL_NOTES].text):
        return then
    return with_content(then, RULES, merged_into_rules(then[RULES].text, now[TOOL_NOTES].text).encode())
