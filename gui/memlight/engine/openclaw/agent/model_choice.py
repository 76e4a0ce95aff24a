"""Which model an agent talks to, and which runtime OpenClaw picks to run it."""

import re
from typing import Any

from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.config.loader import as_dict, as_list, as_text, dig
from memlight.files.paths import is_absent, names_in
from memlight.model.lazy import lazy

CODEX, CLAUDE_CLI = "codex", "claude-cli"
BUILT_IN_RUNTIMES = ("", "auto", "openclaw", "pi", "default")
_UNDECIDED = ("", "auto", "default")
_DEFAULT_PROVIDER, _DEFAULT_MODEL = "openai", "gpt-6-astra"
# A listed model that has no alias of its own gets one of these.
_USUAL_ALIASES = {
    "opus": "anthropic/claude-opus-5",
    "sonnet": "anthropic/claude-sonnet-5",
    "gpt": "openai/gpt-5.4",
    "gpt-mini": "openai/gpt-5.4-mini",
    "gpt-nano": "openai/gpt-5.4-nano",
    "gemini": "google/gemini-3.1-pro-preview",
    "gemini-flash": "google/gemini-3-flash-preview",
    "gemini-flash-lite": "google/gemini-3.1-flash-lite",
}
# What follows an @ names a login, unless it is a date or a quantisation.
_LOGIN_SUFFIX = re.compile(r"@(?!(?:\d{8}|i?q\d+(?:_[a-z0-9]+)*|\d+bit)(?:@|$))[^/]+$", re.I)
_OPENAI_ADDRESS = re.compile(r"https://(?:api\.openai\.com|chatgpt\.com)\.?(?::443)?(?:/|$)", re.I)
_CODEX_PARAMETER = re.compile(r"thinking|fast_?(?:mode|(?:auto_?on_?)?seconds)", re.I)
_CODEX_EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max", "ultra")


def _reference(written: str) -> str:
    provider, slash, model = written.strip().partition("/")
    return f"{provider.strip().lower()}/{model.strip()}" if slash else written.strip()


def _runtime_in(settings: Any) -> str:
    return as_text(dig(settings, "agentRuntime", "id")).lower()


def _alters_requests(compat: dict[str, Any]) -> bool:
    efforts = as_list(compat.get("supportedReasoningEfforts"))
    harmless = {
        "supportsReasoningEffort": compat.get("supportsReasoningEffort") is True,
        "supportedReasoningEfforts": efforts and all(effort in _CODEX_EFFORTS for effort in efforts),
    }
    return not all(map(harmless.get, compat))


class ModelChoice(AgentSettings):
    @lazy
    def _model_lists(self) -> list[dict[str, Any]]:
        """The settings by model: the agent's own, then the shared ones."""
        lists = (self.own("models"), self.config.get("agents", "defaults", "models"))
        return [{_reference(key): value for key, value in as_dict(each).items()} for each in lists]

    @lazy
    def _providers(self) -> dict[str, dict[str, Any]]:
        written = as_dict(self.config.get("models", "providers"))
        return {name.strip().lower(): as_dict(settings) for name, settings in written.items()}

    @lazy
    def _catalogue(self) -> dict[str, dict[str, Any]]:
        """The models that the config describes under their providers."""
        return {
            f"{name}/{as_text(model.get('id')).removeprefix(f'{name}/')}": model
            for name, provider in self._providers.items()
            for model in map(as_dict, as_list(provider.get("models")))
        }

    def _aliases(self) -> dict[str, str]:
        own, shared = self._model_lists
        by_model = {model: alias for alias, model in _USUAL_ALIASES.items() if model in shared}
        for model, settings in (*shared.items(), *own.items()):
            if "alias" in as_dict(settings):
                by_model.pop(model, None)
                by_model[model] = as_text(settings["alias"]).lower()
        return {alias: model for model, alias in by_model.items() if alias}

    @lazy
    def chosen_model(self) -> str:
        """The model as `provider/model`, whether the config has that, an alias or nothing."""
        choices = (self.own("model"), self.config.get("agents", "defaults", "model"))
        written = next(filter(None, (as_text(each) or as_text(dig(each, "primary")) for each in choices)), "")
        if not written:
            return next(iter(self._catalogue), f"{_DEFAULT_PROVIDER}/{_DEFAULT_MODEL}")
        model = _reference(_LOGIN_SUFFIX.sub("", written))
        aliases = self._aliases()
        if model in self._catalogue:
            return model
        provider, slash, name = model.partition("/")
        if slash and aliases.get(name.lower(), "").startswith(f"{provider}/"):
            return aliases[name.lower()]
        model = aliases.get(written.lower()) or aliases.get(model.lower()) or model
        return model if "/" in model else self._with_provider(model)

    def _with_provider(self, name: str) -> str:
        own, shared = self._model_lists
        for known in (own, shared | self._catalogue):
            if fitting := [model for model in known if model.partition("/")[2].lower() == name.lower()]:
                return fitting[0] if len(fitting) == 1 else f"{_DEFAULT_PROVIDER}/{name}"
        return f"{_DEFAULT_PROVIDER}/{name}"

    @property
    def model_provider(self) -> str:
        return self.chosen_model.partition("/")[0]

    def _named_runtime(self) -> str:
        model, provider = self.chosen_model, self.model_provider
        places = (
            *(each.get(key) for each in self._model_lists for key in (model, model.partition("/")[2])),
            self._catalogue.get(model),
            *(each.get(f"{provider}/*") for each in self._model_lists),
            self._providers.get(provider),
        )
        named = next(filter(None, map(_runtime_in, places)), "")
        if not named and not self.release.traits.runtime_by_model:
            named = as_text(self.setting("agentRuntime", "id") or self.setting("embeddedHarness", "runtime"))
        return CODEX if named == "codex-app-server" else named

    def _implied_runtime(self) -> str:
        provider = self.model_provider
        if provider == CODEX or provider.endswith("-cli"):
            return provider
        if provider == "anthropic" and self._logs_in_through_claude():
            return CLAUDE_CLI
        return CODEX if provider == "openai" and self._reaches_openai_itself() else ""

    def _logs_in_through_claude(self) -> bool:
        logins = as_dict(self.config.get("auth", "profiles"))
        order = self.config.get("auth", "order", "anthropic")
        providers = (dig(logins, as_text(name), "provider") for name in as_list(order) or logins)
        fitting = [provider for provider in providers if provider in ("anthropic", CLAUDE_CLI)]
        return order != [] and (fitting[:1] if order else fitting) == [CLAUDE_CLI]

    def _reaches_openai_itself(self) -> bool:
        """Whether the endpoint is one that Codex takes: OpenAI's own, and not Completions."""
        provider, model = self._providers.get("openai", {}), self._catalogue.get(self.chosen_model, {})
        address = as_text(provider.get("baseUrl"))
        if self.release.traits.codex_needs_plain_requests:
            if (model.get("api") or provider.get("api")) == "openai-completions":
                return False
            address = as_text(model.get("baseUrl")) or address or self.config.env.get("OPENAI_BASE_URL", "")
        return not address.strip() or bool(_OPENAI_ADDRESS.match(address.strip()))

    def _lacks_codex(self) -> bool:
        """Whether the Codex plugin is absent, so that OpenAI's models use the built-in runtime."""
        plugins = self.config.get("plugins")
        enabled, allowed = dig(plugins, "entries", CODEX, "enabled"), as_list(dig(plugins, "allow"))
        barred = CODEX in as_list(dig(plugins, "deny")) or (allowed and CODEX not in allowed)
        if barred or enabled is False or dig(plugins, "enabled") is False:
            return True
        if enabled is True:
            return False
        state = self.profile.state_dir
        projects = [state / "npm/projects" / name for name in names_in(state / "npm/projects")]
        places = [project / "node_modules/@openclaw/codex" for project in (state / "npm", *projects)]
        return all(map(is_absent, (state / "extensions" / CODEX, *places)))

    def _has_request_settings(self) -> bool:
        """Whether there are settings that Codex could not pass on, so that OpenClaw runs the model."""
        provider = self._providers.get(self.model_provider, {})
        model = self._catalogue.get(self.chosen_model, {})
        by_model = [as_dict(dig(each, self.chosen_model, "params")) for each in self._model_lists]
        return bool(
            self.own("params")
            or self.config.get("agents", "defaults", "params")
            or any(not _CODEX_PARAMETER.fullmatch(name) for each in by_model for name in each)
            or any(provider.get(key) for key in ("headers", "request", "params"))
            or any(provider.get(key) is not None for key in ("localService", "authHeader", "timeoutSeconds"))
            or any(model.get(key) for key in ("headers", "params"))
            or _alters_requests(as_dict(model.get("compat")))
        )

    @lazy
    def wanted_runtime(self) -> str:
        """The runtime that the settings ask for. The gateway lists it even when it falls back."""
        if self.own("runtime", "type") == "acp":
            return "acp"
        named = self._named_runtime()
        return self._implied_runtime() if named in _UNDECIDED else named

    @lazy
    def other_runtime(self) -> str | None:
        """The runtime of a new session, unless that is the built-in one."""
        if self.wanted_runtime == CODEX:
            by_default = self.model_provider == "openai" and self._named_runtime() in _UNDECIDED
            picky = self.release.traits.codex_needs_plain_requests
            if (by_default and self._lacks_codex()) or (picky and self._has_request_settings()):
                return None
        return None if self.wanted_runtime in BUILT_IN_RUNTIMES else self.wanted_runtime
