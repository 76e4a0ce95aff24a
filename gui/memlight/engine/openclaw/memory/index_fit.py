"""Whether an index was built with the settings as they are now. If not, OpenClaw's search finds nothing."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import islice, permutations

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.loader import as_dict, as_text, dig
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.memory.index import Index
from memlight.engine.openclaw.release import NEWEST
from memlight.model.language import _

_PLAIN_PROVIDERS = ("none", "openai", "openai-compatible", "gemini", "voyage", "mistral", "ollama", "local")
_DEFAULT_PROVIDER, _DEFAULT_MODEL = "openai", "text-embedding-3-small"
_CHUNKING, _PROVENANCE = 5, 1
_CHUNK_TOKENS, _CHUNK_OVERLAP = 400, 80
_NO_MEDIA = {"enabled": False, "modalities": [], "maxFileBytes": 10 * 2**20}


def _provider_comparisons(agent: Agent, index: Index) -> Iterator[tuple[str, object, object]]:
    built = index.identity
    provider, model = agent.search_provider, agent.embedding_model
    is_chosen_for_it = provider == "auto" and not agent.release.traits.simple_search
    if is_chosen_for_it and built.get("provider") == _DEFAULT_PROVIDER:
        provider = _DEFAULT_PROVIDER
    by_fallback = agent.search_setting("fallback") == built.get("provider")
    # An index without vectors under a named provider may only mean that the provider is down.
    if provider in _PLAIN_PROVIDERS and not (by_fallback or index.keyword_only):
        yield _("provider"), built.get("provider"), provider
        model = model or (_DEFAULT_MODEL if provider == _DEFAULT_PROVIDER else "")
        if model and provider != "local" and not model.endswith(f"/{built.get('model')}"):
            yield _("model"), built.get("model"), model


def _comparisons(agent: Agent, index: Index) -> Iterator[tuple[str, object, object]]:
    """Each setting's name, its value when the index was built, and its value now."""
    yield from _provider_comparisons(agent, index)
    if "ftsTokenizer" in (built := index.identity):
        yield _("tokenizer"), built["ftsTokenizer"], agent.tokenizer
    if "chunkTokens" in built:
        tokens, overlap = (agent.search_setting("chunking", key) for key in ("tokens", "overlap"))
        yield _("size of passages"), built["chunkTokens"], tokens or _CHUNK_TOKENS
        # OpenClaw shortens an overlap that is not below the size.
        wanted = _CHUNK_OVERLAP if overlap is None else overlap
        if isinstance(wanted, int) and wanted < (tokens or _CHUNK_TOKENS):
            yield _("overlap of passages"), built.get("chunkOverlap"), wanted
    if isinstance(sources := built.get("sources"), list):
        yield _("sources"), ", ".join(sorted(map(str, sources))), ", ".join(sorted(agent.index_sources))


def _scope_hash(paths: Iterable[object]) -> str:
    scope = {"extraPaths": list(paths), "multimodal": _NO_MEDIA}
    text = json.dumps(scope, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def _built_scope(agent: Agent, index: Index) -> str:
    """The scope hash that these settings give. Empty where it cannot be worked out."""
    release = agent.release
    known = release.tested and not (release.traits.simple_search or agent.search_setting("multimodal"))
    return as_text(index.identity.get("scopeHash")) if known else ""


def _same_paths(agent: Agent, built: str) -> bool:
    pairs = [
        (str(expand(written, agent.profile.home, agent.workspace)), pattern)
        for written, pattern in dict.fromkeys(agent.extra_paths)
    ]
    entries = [{"path": path, "pattern": pattern} if pattern else path for path, pattern in sorted(pairs)]
    # OpenClaw sorts them by the rules of its language, so the likely orders are tried.
    return built in map(_scope_hash, islice(permutations(entries), 720))


def mismatch(agent: Agent, index: Index) -> str | None:
    """Why the index does not fit the settings, where the files leave no doubt. OpenClaw compares more."""
    if index.damaged:
        return _("The database file is damaged.")
    if not index.identity:
        return _("It has lost the record of how it was built.") if index.hashes else None
    for what, old, new in _comparisons(agent, index):
        if old != new:
            message = _("It was built with the {what} “{old}”, and the settings now say “{new}”.")
            return message.format(what=what, old=old, new=new)
    built = _built_scope(agent, index)
    if built and (built == _scope_hash(())) == bool(agent.extra_paths):
        return _("The setting extraPaths has changed since it was built.")
    return _("It was built by another release of OpenClaw.") if from_other_release(agent, index) else None


def _has_default_key(agent: Agent) -> bool:
    config = agent.config
    logins = as_dict(config.get("auth", "profiles")).values()
    return bool(
        config.env.get("OPENAI_API_KEY")
        or agent.search_setting("remote", "apiKey")
        or config.get("models", "providers", _DEFAULT_PROVIDER, "apiKey")
        or any(
            (dig(each, "provider"), dig(each, "mode")) == (_DEFAULT_PROVIDER, "api_key") for each in logins
        )
    )


def provider_in_use(agent: Agent, index: Index) -> str | None:
    """The id of the service that gets the text: "none" for no service, and None where OpenClaw picks one."""
    if agent.search_provider != "auto":
        return agent.search_provider
    if agent.release.traits.simple_search:
        return None
    has_key = _has_default_key(agent) or index.identity.get("provider") == _DEFAULT_PROVIDER
    return _DEFAULT_PROVIDER if has_key else "none"


def doubt(agent: Agent, index: Index) -> str | None:
    """Why the index may not fit, where only OpenClaw can tell."""
    if agent.release.traits.simple_search or not index.identity:  # that release rebuilds by itself
        return None
    provider, built = agent.search_provider, index.identity.get("provider")
    if index.keyword_only and provider != "none" and (provider != "auto" or _has_default_key(agent)):
        return _("It was built for keywords only. If search by meaning works now, it must be rebuilt.")
    if provider == "auto" and built not in ("none", _DEFAULT_PROVIDER, agent.search_setting("fallback")):
        message = _("It was built with the provider “{old}”. With none named, this release uses “{new}”.")
        return message.format(old=built, new=_DEFAULT_PROVIDER)
    lacks_vectors = not (index.keyword_only or index.identity.get("vectorDims"))
    if index.hashes and "chunkTokens" in index.identity and lacks_vectors:
        return _("It does not say how long its vectors are.")
    # A gateway in a container sees the same folders under other names.
    if (scope := _built_scope(agent, index)) and not _same_paths(agent, scope):
        return _("The folders in extraPaths do not seem to be those that it was built with.")
    return None


def from_other_release(agent: Agent, index: Index) -> bool:
    """Whether another release built it, so that the first search rebuilds it at the user's cost."""
    if not index.identity or agent.release.number < NEWEST.number:
        return False
    versions = (
        (index.identity.get("chunkingVersion"), _CHUNKING),
        (index.identity.get("provenanceVersion", _PROVENANCE), _PROVENANCE),
    )
    later_release = agent.release.number > NEWEST.number
    return any(
        version != known and not (later_release and isinstance(version, int) and version > known)
        for version, known in versions
    )


def fitting_identity(agent: Agent) -> dict[str, object]:
    """The least that an index built with these settings says of itself."""
    model = agent.search_setting("model")
    return {"provider": provider_in_use(agent, Index()), "model": model, "chunkingVersion": _CHUNKING}
