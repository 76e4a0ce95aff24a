"""Who gets the owner's words when OpenClaw indexes or searches them."""

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.index import Index
from memlight.engine.openclaw.memory.index_fit import provider_in_use
from memlight.model.language import _

_NAMES = {"openai": "OpenAI", "gemini": "Google Gemini", "voyage": "Voyage", "mistral": "Mistral"}


def recipient(snapshot: AgentSnapshot) -> str | None:
    """Names the service that gets the words, for use in a sentence. None for keyword search."""
    provider = provider_in_use(snapshot.agent, attempt_or(Index(), lambda: snapshot.index))
    if provider == "none":
        return None
    if provider is None:
        return _("the first indexing service for which OpenClaw finds a key")
    return _("the service that indexes your notes ({name})", name=_NAMES.get(provider, provider))


def nothing_sent(snapshot: AgentSnapshot) -> str:
    if snapshot.agent.keyword_only_on_purpose:
        return _("Search goes by keywords, which sends nothing anywhere.")
    return _("Memlight found no OpenAI key, so search goes by keywords, which sends nothing anywhere.")


def where_words_go(snapshot: AgentSnapshot) -> str | None:
    """A sentence on where a search sends its words. None when it sends nothing."""
    if stores := plugins.stores(snapshot.agent):
        names = plugins.names_of(stores)
        return _("The words may go to {name}, and to the service that it searches with.", name=names)
    service = recipient(snapshot) if snapshot.agent.search_enabled else None
    return service and _("The words go to {service}.", service=service)
