"""Choosing a session's title: a name that it was given, or the first words that say its subject."""

import re
from collections.abc import Callable

from reprieve.conversation.messages import Message, Rank, Step, Title
from reprieve.conversation.model import Kind
from reprieve.conversation.reader import Reader

_VAGUE = re.compile(
    r"(?i)(\W|\[image #\d+\]|\b(y|yes|no|ok|okay|please|continue|resume|retry|try again"
    r"|go (on|ahead)|carry on|hi|hey|hello|warmup)\b){0,12}"
)


def _title_in(prompt: str) -> Title:
    return Title(prompt, Rank.VAGUE if _VAGUE.fullmatch(prompt) else Rank.PROMPT)


class TitleChooser:
    def __init__(self, reader: Reader, text: str = "", rank: int = Rank.NONE) -> None:
        self._reader = reader
        self._best = Title(text, rank)
        self._is_settled = rank >= Rank.PROMPT  # No later prompt can give a better title.
        self._unproven: list[Title] = []

    def take(self, step: Step, *, is_inherited: bool = False) -> None:
        """What a fork inherited tells only of its original, so anything of its own is better."""
        if self._is_settled and not step.title:
            return
        highest = Rank.VAGUE if is_inherited else Rank.RENAMED
        if step.title and step.title.about:
            self._unproven.append(step.title)
        elif step.title:
            self._offer(step.title, highest)
        elif not step.is_subagent:
            for item in self._reader.items(step):
                if isinstance(item, Message) and (item.title or item.kind is Kind.USER):
                    self._offer(item.title or _title_in(item.text), highest)

    def best(self, has_message: Callable[[str], bool]) -> Title:
        for title in self._unproven:
            if has_message(title.about):
                self._offer(title)
        return self._best

    def _offer(self, title: Title, highest: int = Rank.RENAMED) -> None:
        text, rank, best = title.text.strip(), min(title.rank, highest), self._best
        if rank != best.rank:
            is_better = rank > best.rank
        elif rank == Rank.VAGUE:
            is_better = len(text) > len(best.text)
        else:
            is_better = rank > Rank.PROMPT
        if text and is_better:
            self._best, self._is_settled = Title(text, rank), rank >= Rank.PROMPT
