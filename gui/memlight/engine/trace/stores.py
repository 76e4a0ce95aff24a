"""Looks for words in the stores of other memory plugins, as far as that changes nothing in them."""

from itertools import islice
from pathlib import Path

from memlight.engine.agent.connection import runtime_for
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.outcome import excerpt, has_words
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.plugin_store import PluginStore, StoredMemory
from memlight.engine.text.keys import masked
from memlight.engine.trace.file_search import FileSearch
from memlight.files.stamps import FileCache
from memlight.files.walk import files_under
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.work import Job

_MOST_PAGES = 5000


def can_be_asked(snapshot: AgentSnapshot) -> bool:
    has_lookup = any(plugins.described(each).lookup for each in plugins.stores(snapshot.agent))
    return has_lookup and snapshot.gateway_running


def _in_wiki(folder: Path, words: str) -> str | None:
    pages = ((None, name) for name, entry in files_under(folder) if name.endswith(".md") and entry.is_file())
    for match in FileSearch(FileCache(), folder, islice(pages, _MOST_PAGES)).rank(words, 1).fitting:
        message = _("It is in the wiki, in {path}. Only a search of the wiki brings it to the agent.")
        return message.format(path=match.path)
    return None


def closest_in_store(snapshot: AgentSnapshot, plugin: str, words: str, job: Job) -> list[StoredMemory]:
    with runtime_for(snapshot, job) as runtime:
        return PluginStore(runtime, plugin, job).closest(words)


def _in_store(snapshot: AgentSnapshot, plugin_id: str, words: str, job: Job | None) -> str:
    plugin = plugins.described(plugin_id)
    unasked = _("It may be in {name}, which keeps memories of its own.", name=plugin.name)
    if not (job and plugin.lookup and snapshot.gateway_running):
        return unasked
    job.step(_("Asking {name}", name=plugin.name))
    if isinstance(closest := attempt(closest_in_store, snapshot, plugin_id, words, job), CheckUnavailable):
        return f"{unasked} {closest.explanation}"
    # A store also returns memories that have nothing to do with the words.
    if found := next((each.text for each in closest if has_words(each.text, words)), None):
        return _("{name} has it: “{text}”", name=plugin.name, text=excerpt(masked(found), words))
    return _("{name} did not return it for these words, but may have it in others.", name=plugin.name)


def in_other_stores(snapshot: AgentSnapshot, words: str, job: Job | None) -> list[str]:
    """A sentence for each store that has the words, or may have. Only with a `job` is a plugin asked."""
    wiki = plugins.wiki_folder(snapshot.agent)
    asked = (_in_store(snapshot, each, words, job) for each in plugins.stores(snapshot.agent))
    return [one_line(each) for each in (wiki and _in_wiki(wiki, words), *asked) if each]
