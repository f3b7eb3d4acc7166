"""What a record says and who said it, as the viewer, the index and the summary all take it."""

from collections.abc import Iterator
from typing import NamedTuple

from reprieve.clients.copying import GAP, LEFT_OUT, gap_detail
from reprieve.conversation.model import Entry, Kind, Part, Passage, Style, Voice, parts_of
from reprieve.conversation.plain import pretty
from reprieve.conversation.records import Json, blocks, text_at

_STYLES = {Kind.USER: Style.TEXT, Kind.NOTICE: Style.TEXT, Kind.COMMAND: Style.OUTPUT}
_VOICES = {
    Kind.USER: Voice.USER,
    Kind.ASSISTANT: Voice.ASSISTANT,
    Kind.COMPACTION: Voice.ASSISTANT,
    Kind.THINKING: Voice.THINKING,
}


class Said(NamedTuple):
    """One text from a person, the assistant or the client."""

    kind: Kind
    text: str
    title: str = ""
    """Empty for speech, whose speaker the reader names."""
    command: str = ""
    """The shell command that the user ran. `text` is then its output."""

    def entry(self, blank: Entry, *, user: str, assistant: str) -> Entry:
        if self.kind is Kind.USER and self.text.startswith(GAP):
            return blank._replace(kind=Kind.DAMAGE, title=LEFT_OUT, detail=gap_detail(self.text))
        parts = parts_of(_STYLES.get(self.kind, Style.MARKDOWN), self.text)
        if self.command:
            parts = (Part.of(Style.CODE, self.command, "bash"), *parts)
        title = self.title or (user if self.kind is Kind.USER else assistant)
        return blank._replace(kind=self.kind, title=title, detail=self.command, parts=parts)

    def passages(self, message: str, time: float | None) -> Iterator[Passage]:
        if self.command:
            yield Passage(Voice.USER, self.command, message, time)
        if self.text:
            yield Passage(_VOICES.get(self.kind, Voice.TOOL_OUTPUT), self.text, message, time)


def unknown(name: str, record: Json) -> Said:
    """A record of a type that a later client added, shown whole so that no word is lost."""
    fields = (f"{key}: {v if isinstance(v, str) else pretty(v)}" for key, v in record.items())
    return Said(Kind.NOTICE, "\n".join(fields), f"Unknown record: {name}")


def questions(arguments: Json) -> Iterator[Said]:
    """What the assistant asked through a question tool, with the choices that it offered."""
    asked = "\n\n".join(map(_question, blocks(arguments.get("questions"))))
    if asked.strip():
        yield Said(Kind.ASSISTANT, asked)


def _question(question: Json) -> str:
    text = text_at(question, "question") or text_at(question, "title")
    options = question.get("options")
    choices = [f"- {_choice(option)}" for option in options] if isinstance(options, list) else []
    return "\n".join([text, "", *choices]).strip()


def _choice(option: object) -> str:
    fields = text_at(option), text_at(option, "label"), text_at(option, "description")
    return ": ".join(filter(None, fields))
