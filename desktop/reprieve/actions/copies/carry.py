"""Carrying a conversation to another client or to a web chat, as plain text."""

from collections.abc import Callable, Iterable, Iterator

from reprieve import words
from reprieve.actions.copies.trim import Options, Trimmed
from reprieve.conversation.copies import carried
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import NO_IMAGE, Line
from reprieve.conversation.messages import note
from reprieve.conversation.records import strings
from reprieve.sessions import describe
from reprieve.sessions.session import Session

_TOKENS_PER_REMARK = 30


def fit(
    cut: Callable[[Options], Trimmed], measure: Callable[[Trimmed], int], options: Options
) -> Trimmed:
    """Notes and headings take room too, so the copy is measured as written, and cut to fit."""
    asked = options._replace(stubs=True, images=False, tokens_per_stub=_TOKENS_PER_REMARK)
    while (trimmed := cut(asked)).kept:
        tokens = measure(trimmed)
        if (excess := tokens - options.max_tokens) <= 0:
            return trimmed._replace(tokens=tokens)
        asked = asked._replace(max_tokens=min(asked.max_tokens, trimmed.tokens) - excess)
    return trimmed


def lines_of(session: Session, thread: Thread, trimmed: Trimmed) -> Iterator[Line]:
    client, model = session.client.title, describe.model_name(session.model)
    last = max(kept.piece.time for kept in trimmed.kept)
    facts = [
        f"This conversation, {session.quoted_title}, was held in {client}",
        f" with {words.one_line(model, 40)}" if model else "",
        f", up to {words.date(last)}" if last else "",
        ". Its prompts and replies follow word for word.",
    ]
    origin = note(f"Carried over from {client}", "".join(facts))
    return carried.plain_lines(thread, trimmed.items, origin)


def holds_all(copy: Thread, lines: Iterable[Line]) -> bool:
    """Whether the records of its live branch have these texts in order.

    Its reader is not asked what they say, since it would take a quoted tag for its client's own.
    """
    written = (text for step, _is_refused in copy.steps() for text in strings(step.data))
    texts = (line.text.partition(NO_IMAGE)[0].strip() for line in lines)
    return all(any(text in found for found in written) for text in texts)
