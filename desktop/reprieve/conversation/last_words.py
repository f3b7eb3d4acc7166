"""The start of the last thing that was said in a session, for its row in a list."""

from reprieve import words
from reprieve.conversation.messages import Message, Step
from reprieve.conversation.model import SPEECH
from reprieve.conversation.plain import without_markdown
from reprieve.conversation.reader import Reader

_LENGTH = 120
_MOST_HELD = 2**18


class LastWords:
    """It holds steps back and reads them from the end, so that few of them are ever parsed."""

    def __init__(self, reader: Reader, earlier: str) -> None:
        self._reader, self._text = reader, earlier
        self._steps: list[Step] = []
        self._held = 0

    def take(self, step: Step, length: int) -> None:
        """The length is the step's share of its record, in bytes."""
        if not step.is_subagent:
            self._steps.append(step)
            self._held += length
        if self._held > _MOST_HELD:
            self.text()

    def text(self) -> str:
        items = (item for step in reversed(self._steps) for item in self._reader.items(step)[::-1])
        said = (item.text for item in items if isinstance(item, Message) and item.kind in SPEECH)
        lines = (words.one_line(without_markdown(text[: 8 * _LENGTH]), _LENGTH) for text in said)
        self._text = next(filter(None, lines), self._text)
        self._steps, self._held = [], 0
        return self._text
