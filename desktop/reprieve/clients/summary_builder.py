"""Building a `Summary` a record at a time, on from an earlier one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from reprieve import words
from reprieve.clients.types import SLOT, Mention, Prompt, Summary, digest
from reprieve.conversation.lines import Cause, Damage, Record
from reprieve.conversation.records import Json

# Longer lines hold images or echoes of the history, and parsing one takes several times its size.
LONGEST_LINE = 16 * 10**6
FIRST_PROMPT, NAMED = 2, 4
"""Ranks of titles."""

_COMMAND = re.compile(r"\s*(/[\w:.-]+(\s|$)|!|$)")
_LONGEST_TITLE = 80


def is_command(typed: str) -> bool:
    """As opposed to a prompt, which may begin with a path."""
    return bool(_COMMAND.match(typed))


class SummaryBuilder:
    def __init__(self, earlier: Summary) -> None:
        self.so_far = earlier
        self._end = earlier.end
        self._seen, self._digests = earlier.messages, bytearray(earlier.digests)
        self._activity = Counter({pair[0]: pair[1] for pair in earlier.activity})
        self._latest = earlier.last_activity
        self._models = dict.fromkeys(earlier.models)
        self._mentions = {mention.subject: mention for mention in earlier.mentions}

    def read(self, records: Iterable[Record | Damage]) -> Iterator[Json]:
        for found in records:
            if isinstance(found, Record):
                yield found.data
            elif found.cause is Cause.UNFINISHED:
                break
            self._end = found.offset + found.length

    def message(self, identity: str, time: float | None) -> None:
        """One that is told again counts once."""
        if time is not None:
            self._latest = max(time, self._latest or time)
        if (mark := digest(identity)) not in self._seen:
            self._seen.add(mark)
            self._digests += mark
            self._activity.update([] if time is None else [int(time - time % SLOT)])

    def model(self, name: str) -> None:
        if name:
            self._models.pop(name, None)
            self._models[name] = None

    def title(self, text: str, rank: int) -> None:
        """The first prompt, or the latest name."""
        if (rank > self.so_far.title_rank or rank == NAMED) and (line := words.one_line(text)):
            self.so_far = self.so_far._replace(title=line, title_rank=rank)

    def mention(self, mention: Mention) -> None:
        if mention.subject:
            title = words.one_line(mention.title, _LONGEST_TITLE)
            self._mentions[mention.subject] = mention._replace(title=title)

    def prompt(self, prompt: Prompt) -> None:
        if prompt.session and not is_command(prompt.text):
            first = self._mentions.get(prompt.session) or Mention(
                prompt.session, words.one_line(prompt.text, _LONGEST_TITLE), prompt.project
            )
            time = prompt.time or first.time
            self._mentions[prompt.session] = first._replace(time=time, prompts=first.prompts + 1)

    def summary(self) -> Summary:
        return self.so_far._replace(
            end=self._end,
            last_activity=self._latest,
            activity=sorted(self._activity.items()),
            models=list(self._models),
            mentions=list(self._mentions.values()),
            digests=bytes(self._digests),
        )
