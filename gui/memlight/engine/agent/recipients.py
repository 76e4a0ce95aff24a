"""Who gets the owner's words when OpenClaw indexes or searches them."""

from memlight.engine.agent.snapshot import Survey
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.index import Index
from memlight.engine.openclaw.memory.index_fit import provider_in_use
from memlight.model.language import _

_NAMES = {"openai": "OpenAI", "gemini": "Google Gemini", "voyage": "Voyage", "mistral": "Mistral"}


def recipient(survey: Survey) -> str | None:
    """As part of a sentence. None where search goes by keywords, and nothing is sent."""
    index = attempt(lambda: survey.index)
    provider = provider_in_use(survey.agent, Index() if isinstance(index, Unlearned) else index)
    if provider == "none":
        return None
    if provider is None:
        return _("the first indexing service for which OpenClaw finds a key")
    return _("the service that indexes your notes ({name})").format(name=_NAMES.get(provider, provider))


def nothing_sent(survey: Survey) -> str:
    if survey.agent.keyword_only_on_purpose:
        return _("Search goes by keywords, which sends nothing anywhere.")
    return _("Memlight found no OpenAI key, so search goes by keywords, which sends nothing anywhere.")


def where_words_go(survey: Survey) -> str | None:
    """None when a search sends nothing anywhere."""
    service = recipient(survey) if survey.agent.search_enabled else None
    return service and _("The words go to {service}.").format(service=service)
