"""Another plugin's store of memories, reached only through that plugin's own tools."""

from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.agent.plugins import described
from memlight.engine.openclaw.config.loader import as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.answers import search_failure, shaped
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.text.keys import masked
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job, NothingToDo

MOST_MEMORIES = 50
_LONGEST_MEMORY, _LONGEST_ID, _LONGEST_ERROR = 10_000, 200, 300


class StoredMemory(Struct, frozen=True):
    id: str
    text: str


def _details(answer: Any) -> Any:
    if dig(answer, "ok") is not True:
        raise search_failure(as_text(dig(answer, "error", "message"))[:_LONGEST_ERROR])
    return dig(answer, "output", "details")


def read_store(answer: Any) -> list[StoredMemory]:
    """Reads the memories in the answer of a plugin's tool."""
    details = _details(answer)
    memories = [] if dig(details, "count") == 0 else shaped(dig(details, "memories"), list[dict[str, Any]])
    return [
        StoredMemory(as_text(each.get("id"))[:_LONGEST_ID], as_text(each.get("text"))[:_LONGEST_MEMORY])
        for each in memories[:MOST_MEMORIES]
    ]


class PluginStore:
    def __init__(self, runtime: Runtime, plugin: str, job: Job) -> None:
        self._runtime, self._plugin, self._job = runtime, described(plugin), job

    def _use(self, tool: str | None, **arguments: object) -> Any:
        if not tool:
            raise CheckUnavailable(Reason.OTHER_PLUGIN, self._plugin.name)
        return self._runtime.use_tool(tool, arguments, self._job)

    def closest(self, words: str) -> list[StoredMemory]:
        """The memories that are closest to the words. Some may have nothing to do with them."""
        return read_store(self._use(self._plugin.lookup, query=words, limit=MOST_MEMORIES))

    def ids_of(self, text: str) -> list[str]:
        return [each.id for each in self.closest(text) if each.text == text]

    def add(self, text: str) -> None:
        action = dig(_details(self._use(self._plugin.add, text=text)), "action")
        if action == "duplicate":
            message = _("{name} has almost these words already: “{text}” It takes no second copy.")
            raise NothingToDo(message.format(name=self._plugin.name, text=masked(text)[:_LONGEST_ERROR]))
        if action != "created":
            raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD, self._plugin.name)

    def delete(self, memory_id: str) -> None:
        if dig(_details(self._use(self._plugin.delete, memoryId=memory_id)), "action") not in (
            "deleted",
            "not_found",
        ):
            raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD, self._plugin.name)
