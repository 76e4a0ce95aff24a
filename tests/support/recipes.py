"""One short recipe for each fault. Each takes a healthy agent that has not been indexed yet."""

import os
from datetime import date, timedelta

from memlight.engine.agent import tracked_records
from memlight.engine.records.markdown import render
from memlight.model.records import Decision
from tests.support.homes import MEMORY, write
from tests.support.live import settle

DECISION = Decision(id="decision-7f3b", owner="Studio", condition="A-42", forbidden="publish the catalogue")
FILLER = "".join(f"Shelf {number} holds assorted paper stock and ribbon.\n" for number in range(25))


def long_memory(sections=12, lines=50):
    """About 2,500 characters a section. Every line names its place."""
    return "# Memory\n\n" + "".join(
        f"## Topic {topic}\n\n"
        + "".join(f"Fact t{topic:02}l{line:02} {'about the studio':.<37}\n" for line in range(lines))
        + "\n"
        for topic in range(sections)
    )


def track(agent, decision=DECISION, path="MEMORY.md", before=MEMORY, after=""):
    agent.write(path, f"{before}\n{render(decision).rstrip()}\n{after}")
    found = next(
        each for each in tracked_records.found_records(agent.services, agent.target) if each.id == decision.id
    )
    tracked_records.track_found(agent.services, agent.target, found, found.readings[0])
    return agent


def wrong_workspace(agent):
    """A slip of the keyboard in the setting."""
    mistyped = agent.workspace.with_name("workspce")
    mistyped.mkdir()
    agent.configure(workspace=str(mistyped))


def missing(agent):
    agent.memory.unlink()


def misnamed(agent):
    agent.memory.rename(agent.workspace / "memory.md")


def symlink(agent):
    agent.memory.rename(write(agent.workspace.parent / "vault" / "notes.md", ""))
    agent.memory.symlink_to(agent.workspace.parent / "vault" / "notes.md")


def hard_link(agent):
    os.link(agent.memory, agent.workspace.parent / "second-name.md")


def folder(agent):
    agent.memory.unlink()
    write(agent.memory / "inside.txt", "kept")


def utf16(agent):
    agent.write("MEMORY.md", MEMORY.encode("utf-16"))


def windows_1252(agent):
    agent.write("MEMORY.md", (MEMORY + "- The café’s key is with the baker.\n").encode("cp1252"))


def record_vanished(agent):
    track(agent).write("MEMORY.md", MEMORY)


def record_changed(agent):
    track(agent).write("MEMORY.md", agent.memory.read_text().replace("A-42", "B-17"))


def cannot_write(agent):
    agent.configure(tools={"deny": ["group:fs", "group:runtime"]})


def serves_a_group(agent, groups=None):
    """The channel has no token, so nothing can connect."""
    binding = {"agentId": agent.name, "match": {"channel": "telegram"}}
    channels = {"telegram": {"groups": groups or {"-1001": {}}}}
    settle(agent.home.configure({"channels": channels, "bindings": [binding]}))


def trust_at_risk(agent):
    agent.agent_writes(MEMORY + "- The agent wrote this.\n")
    agent.write("MEMORY.md", agent.memory.read_text() + "- A person added this.\n")


def untrusted(agent):
    trust_at_risk(agent)
    agent.agent_writes(agent.memory.read_text() + "- The agent wrote again.\n")


def injection_off(agent):
    agent.configure(contextInjection="never")


def too_big(agent):
    agent.configure(memory={"search": {"enabled": False}})
    agent.write("MEMORY.md", MEMORY + "\n" * 2**21)


def truncated(agent):
    agent.write("MEMORY.md", long_memory())


def truncated_by_total(agent):
    agent.write("SOUL.md", "Be kind. " * 300)
    agent.write("MEMORY.md", long_memory(1))
    agent.configure(bootstrapTotalMaxChars=4000)


def near_limit(agent):
    agent.write("MEMORY.md", "m " * 9300)


def project_notes(agent):
    agent.write("MEMORY.md", MEMORY + "- The atlas needs new plates. <!-- project: atlas -->\n")


def long_user_file(agent):
    agent.write("USER.md", "Likes tea. " * 520)


def stale(agent):
    agent.index().write("memory/lighthouse.md", "The lighthouse keeper is paid in March.\n")


def other_embedding_model(agent):
    agent.index().configure(memory={"search": {"model": "other"}})


def ignored_notes(agent):
    agent.write("memory/boat.txt", "The dinghy is moored at the quay.\n")


def garbled_note(agent):
    lines = (
        "# 笔记\n\n- 周五去看牙医。\n".encode(),
        "- 房东王先生说下个月起房租涨到五千元，请提前准备。\n".encode("gbk"),
    )
    agent.write("memory/2026-01-05.md", b"".join(lines))


def old_marker(agent):
    agent.write(
        ".openclaw/workspace-state.json", '{"version": 1, "setupCompletedAt": "2026-03-02T09:00:00Z"}'
    )


def linked_notes(agent):
    agent.write("memory/people/ilse.md", "The roofer is Ilse Brandt.\n")
    vault = (agent.workspace / "memory").rename(agent.workspace.parent / "vault")
    (agent.workspace / "memory").symlink_to(vault)
    return vault


def extra_files(agent):
    """One arrives, one finds no room, and one has a name that the hook skips."""
    agent.write("shop/AGENTS.md", "Orders over 200 euros ship free.\n")
    agent.write("shop/RULES.md", "Refunds need the owner’s word.\n")
    agent.write("teams/a/SOUL.md", long_memory(7))
    agent.write("teams/b/SOUL.md", "The kiln is fired on Tuesdays.\n")
    hook = {"enabled": True, "paths": ["shop/AGENTS.md", "shop/RULES.md", "teams/a/SOUL.md", "teams/b/*.md"]}
    agent.home.configure(
        {"hooks": {"internal": {"enabled": True, "entries": {"bootstrap-extra-files": hook}}}}
    )
    sizes = (len(path.read_text().rstrip()) for path in agent.workspace.glob("*.md"))
    agent.configure(bootstrapTotalMaxChars=sum(sizes) + 15_000)


def searches_a_vault(agent):
    vault = write(agent.workspace.parent / "vault/family/宛名.md", "Oma Lotte’s kiln is in Delft.\n").parents[
        1
    ]
    write(vault / "recipes.md", "Theo’s quince jam takes two days.\n")
    agent.configure(memory={"search": {"extraPaths": [str(vault)]}})
    return vault


def drops_extra_paths(agent):
    agent.configure(memory={"search": {"extraPaths": None}})


def search_off(agent):
    agent.configure(memory={"search": {"enabled": False}})


def search_denied(agent):
    agent.configure(tools={"deny": ["memory_search"]})


def provider_down(agent):
    agent.index().provider.embeddings_status = 503


def no_provider(agent):
    """The default provider has no key here, so it cannot be set up and nothing is contacted."""
    agent.configure(
        memory={"search": {"provider": "auto", "model": "text-embedding-3-small", "remote": {"apiKey": ""}}}
    )


def notes_not_a_source(agent):
    agent.configure(memory={"search": {"sources": ["sessions"]}})


def older_note_first(agent):
    track(agent, path="memory/decisions.md", before=FILLER)
    agent.write(f"memory/{date.today() - timedelta(days=1)}.md", "decision-7f3b approved\n")


def transcript_first(agent):
    agent.configure(memory={"search": {"sources": ["memory", "sessions"]}})
    track(agent, path="memory/decisions.md", before=FILLER)
    agent.turn("decision-7f3b", model=lambda chat: "decision-7f3b", key="chat")


def record_filtered_out(agent):
    """Its block carries a project label, so an ordinary session never sees it."""
    track(agent, after="\n<!-- project: atlas -->\n")


def expired(agent):
    lapsed = Decision(
        id="decision-90c1", owner="Studio", forbidden="raise prices", expires=date.today() - timedelta(3)
    )
    track(agent, lapsed)
