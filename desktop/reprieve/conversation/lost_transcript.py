"""What is left of a lost session, as a transcript of its own."""

from collections.abc import Iterable, Iterator, Sequence

from reprieve import words
from reprieve.conversation.lines import to_line
from reprieve.conversation.messages import Item, Message, Rank, Step, Title, ToolCall, ToolOutput
from reprieve.conversation.model import Kind
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, moment, text_at
from reprieve.conversation.source import Source

_GONE = "The replies are gone"
_LEFT = "(this page has all that survived)"


def written(
    title: str,
    prompts: Iterable[tuple[float | None, str]],
    subagents: Iterable[str] = (),
    outputs: Iterable[str] = (),
) -> bytes:
    """For `LostReader`. `subagents` and `outputs` are names of side files."""
    typed = (
        {"id": f"prompt-{number}", "timestamp": time and words.iso(time), "prompt": text}
        for number, (time, text) in enumerate(prompts, 1)
    )
    files = [{"subagent": name} for name in subagents] + [{"output": name} for name in outputs]
    records: list[Json] = [{"title": title}, *typed, *files]
    return b"".join(map(to_line, records))


class LostReader(Reader):
    assistant = "Assistant"

    def __init__(self, of_client: Reader) -> None:
        self._of_client = of_client

    def for_subagents(self) -> Reader:
        return self._of_client

    def is_conversation(self, source: Source, side_name: str) -> bool:
        return False  # `written` has named them all.

    def steps(self, record: Json) -> Sequence[Step]:
        title = Title(text_at(record, "title"), Rank.RENAMED) if "title" in record else None
        return (Step(record, text_at(record, "id"), moment(record), title=title),)

    def parse(self, step: Step) -> Iterator[Item]:
        if step.title:
            yield Message(Kind.DAMAGE, "", _GONE, _LEFT)
        elif name := text_at(step.data, "subagent"):
            yield ToolCall(name, "Subagent", {"path": name})
            yield ToolOutput(name, "", subagent=name)
        elif name := text_at(step.data, "output"):
            yield ToolCall(name, "Tool output", {"path": name})
            yield ToolOutput(name, "", whole=name)
        else:
            yield Message(Kind.USER, text_at(step.data, "prompt"))
