"""How Gemini CLI's transcripts are read and copied."""

from collections.abc import Sequence

from reprieve.clients.gemini import summary
from reprieve.clients.gemini.reading import GeminiReader
from reprieve.clients.gemini.writing import GeminiDialect
from reprieve.clients.linear_copy import LinearCopier
from reprieve.conversation.records import Json

reader = GeminiReader()
copier = LinearCopier(GeminiDialect())
summarise = summary.summarise


def has_written(start: Sequence[Json]) -> bool:
    return any({"projectHash", "is_one_object"} & record.keys() for record in start)
