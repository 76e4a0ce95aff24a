"""Which agents a config has, which is the default, and where each one works."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.config.draft import ConfigDraft, literal
from memlight.engine.openclaw.config.loader import Config, Keys, as_dict, as_list, as_text, dig
from memlight.engine.openclaw.discovery.profiles import DEFAULT, Profile
from memlight.engine.openclaw.release import Release
from memlight.files.paths import small_text
from memlight.model.language import _

MAIN = "main"
# The template has a hint in brackets where the name goes.
_NAME_LINE = (
    r"(?im)^[-* \t\ufeff]*name[*_ ]*[:：][*_ \t]*(?:\r?\n[ \t]+[*_]*)?(?:[^\w\s(*-]+[ \t]*)?"
    r"([^\W_][^\r\n*(:]{0,39}?)[*_\"”' \t]*(?:\(.*)?\r?$"
)


class Member(Struct, frozen=True):
    id: str
    keys: Keys  # where its own settings are, or would go
    settings: dict[str, Any]

    def move_to(self, folder: Path, draft: "ConfigDraft") -> None:
        draft.set((*self.keys, "workspace"), literal(folder))


def normal_id(name: object, otherwise: str = MAIN) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", as_text(name).lower()).strip("-")[:64] or otherwise


def _is_count(value: Any) -> bool:
    return type(value) in (int, float) and value >= 1 and value % 1 == 0


class Roster:
    def __init__(self, profile: Profile, config: Config, release: Release) -> None:
        self._profile, self._config, self._release = profile, config, release
        entries = as_dict(config.get("agents", "entries"))
        listed = as_list(config.get("agents", "list"))
        members = [
            Member(normal_id(key), ("agents", "entries", key), as_dict(entries[key])) for key in entries
        ]
        members = members or [
            Member(normal_id(dig(entry, "id")), ("agents", "list", index), as_dict(entry))
            for index, entry in enumerate(listed)
        ]
        # Older releases keep agents in a list; their one unlisted agent is set up through the defaults.
        unlisted = ("agents", "entries", MAIN) if release.traits.agent_entries else ("agents", "defaults")
        self.members = members or [Member(MAIN, unlisted, {})]
        self.explicit = config.get("agents", "ownership") == "explicit"

    def name_of(self, member: Member) -> str:
        """What the owner calls it. Onboarding fills in the id as a name, which says nothing."""
        written = re.search(_NAME_LINE, small_text(self.workspace(member) / "IDENTITY.md")[:4000])
        names = (
            dig(member.settings, "identity", "name"),
            written and written[1],
            member.settings.get("name"),
        )
        return next((name for name in map(as_text, names) if name and name != member.id), member.id)

    def member(self, agent: str) -> Member | None:
        return next((member for member in self.members if member.id == agent), None)

    @property
    def owner(self) -> Member | None:
        """The agent that gets the default workspace itself, not a folder under or beside it."""
        marked = next((member for member in self.members if member.settings.get("default") is True), None)
        if len(self.members) == 1 or not self._release.traits.agent_entries:
            return marked or self.members[0]
        return None if self.explicit else marked

    @property
    def default(self) -> Member:
        system = normal_id(self._config.get("agents", "defaults", "systemAgent", "agentId"))
        return self.owner or self.member(system) or self.members[0]

    @property
    def unbound(self) -> Member | None:
        """The agent that gets the chats which no binding claims."""
        system = self._config.get("agents", "defaults", "systemAgent", "agentId")
        return self.owner or (self.member(normal_id(system)) if self.explicit and system else None)

    @property
    def first(self) -> Member:
        """The agent that had the set-up to itself before others joined."""
        return self.owner or self.member(MAIN) or self.default

    def rejection(self) -> str | None:
        """Why OpenClaw would refuse this config, for the well-known mismatches between releases."""
        sections = [self._config.get("agents", "defaults"), *(member.settings for member in self.members)]
        for key in ("bootstrapMaxChars", "bootstrapTotalMaxChars"):
            if not all(_is_count(as_dict(section).get(key, 1)) for section in sections):
                return _("{setting} must be a whole number above 0, with no quotation marks.", setting=key)
        if not all(isinstance(as_dict(section).get("workspace", ""), str) for section in sections):
            return _("{setting} must be a path in quotation marks.", setting="workspace")
        if not self._release.traits.agent_entries:
            newer = self._config.get("agents", "entries") or self._config.get("memory", "search")
            return _("They were written for a newer OpenClaw than the one installed.") if newer else None
        if len(self.members) > 1 and not self.explicit and not self.owner:
            return _("They list several agents without agents.ownership or a default agent.")
        if any("memorySearch" in as_dict(section) for section in sections):
            return _("They use memorySearch, which this release calls memory.search.")
        return None

    def _folder(self, written: Any) -> Path | None:
        return self._profile.resolve(as_text(written)) if as_text(written) else None

    def workspace(self, member: Member) -> Path:
        if own := self._folder(member.settings.get("workspace")):
            return own
        if member is self.owner:
            return self.default_workspace
        shared = self._folder(self._config.get("agents", "defaults", "workspace"))
        if shared and not self._release.traits.fixed_workspaces:
            return shared / member.id
        return self._profile.state_dir / f"workspace-{member.id}"

    @property
    def default_workspace(self) -> Path:
        if shared := self._folder(self._config.get("agents", "defaults", "workspace")):
            return shared
        env, home = self._config.env, self._profile.home
        if (
            chosen := env.get("OPENCLAW_WORKSPACE_DIR", "").strip()
        ) and not self._release.traits.fixed_workspaces:
            return self._profile.resolve(chosen if chosen[0] != "~" else f"./{chosen}")
        name = env.get("OPENCLAW_PROFILE", "").strip() or DEFAULT
        if self._release.traits.workspace_in_state_folder and (
            env.get("OPENCLAW_STATE_DIR", "").strip() or name != DEFAULT
        ):
            return self._profile.state_dir / "workspace"
        return home / ".openclaw" / ("workspace" if name == DEFAULT else f"workspace-{name}")
