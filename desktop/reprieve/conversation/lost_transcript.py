"""What is left of a lost session, as a transcript of its own."""

from collections.abc import Iterable, Iterator

from reprieve import words
from reprieve.conversation.linear_reader import LinearReader
from reprieve.conversation.lines import Record, read_records, to_line
from reprieve.conversation.model import Entry, Kind, Origin, Part, Passage, Style, Voice, parts_of
from reprieve.conversation.reading import Reader, Reading
from reprieve.conversation.records import Json, moment, text_at
from reprieve.conversation.source import SideTranscript, Source

_GONE = "The replies are gone"
_LEFT = "(this page has all that survived)"


def written(
    title: str, prompts: Iterable[tuple[float | None, str]], side_names: Iterable[str] = ()
) -> bytes:
    typed = (
        {"id": f"prompt-{number}", "timestamp": time and words.iso(time), "prompt": text}
        for number, (time, text) in enumerate(prompts, 1)
    )
    files = ({"side_file": name} for name in side_names if not name.endswith(".meta.json"))
    records: list[Json] = [{"title": title}, *typed, *files]
    return b"".join(map(to_line, records))


class LostReader:
    records = staticmethod(read_records)

    def __init__(self, of_client: Reader) -> None:
        self._of_client = of_client

    def begin(self, source: Source) -> Reading:
        is_subagent = isinstance(source, SideTranscript)
        return self._of_client.begin(source) if is_subagent else _Remains(source, "Assistant")

    def passages(self, record: Json) -> Iterator[Passage]:
        if text := text_at(record, "prompt"):
            yield Passage(Voice.USER, text, text_at(record, "id"), moment(record))


class _Remains(LinearReader):
    def take(self, record: Record) -> None:
        data, origin = record.data, Origin(*record[:2], text_at(record.data, "id"))
        entry = Entry(str(record.offset), Kind.DAMAGE, _GONE, _LEFT, (), (origin,), moment(data))
        if parts := parts_of(Style.TEXT, text_at(data, "prompt")):
            entry = entry._replace(kind=Kind.USER, title="You", detail="", parts=parts)
        elif (name := text_at(data, "side_file")).endswith(".jsonl"):
            entry = entry._replace(kind=Kind.TOOL, title="Subagent", detail=name, subagent=name)
        elif name:
            parts = (Part.of(Style.OUTPUT, "", whole=name),)
            entry = entry._replace(kind=Kind.TOOL, title="Tool output", detail=name, parts=parts)
        self.title = self.title or text_at(data, "title")
        self.add(entry)
