"""What the engine needs from outside, passed in so that nothing is global."""

import os
from collections.abc import Mapping

from msgspec import Struct

from memlight.api.request import SecretStore
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.installation import Installation
from memlight.engine.openclaw.discovery.profiles import profile_at
from memlight.engine.store.store import Store
from memlight.model.target import Target


class Services(Struct, frozen=True):
    environ: Mapping[str, str]
    store: Store
    vault: SecretStore
    patience: float = 1.0  # scales every deadline

    @classmethod
    def for_this_user(cls, vault: SecretStore) -> "Services":
        return cls(dict(os.environ), Store.for_this_user(), vault)

    def agent(self, target: Target) -> Agent:
        """Reads the agent's settings anew from the disk."""
        profile = profile_at(self.environ, target.state_dir)
        program = self.store.settings.load().program
        return Agent(Installation(self.environ, profile, program, target.as_release), target.agent)
