"""A conversation as plain text, which any client or web chat can take.

Only prompts and replies keep their speakers. All else becomes a note in the user's role, since a
model that read tool calls as its own text would go on to write them as text.
"""

from collections.abc import Iterable, Iterator, Sequence

from reprieve import words
from reprieve.conversation import calls
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import NO_IMAGE, Kept, Line, Sort
from reprieve.conversation.messages import GAP, Step, ToolCall, note

_LONGEST_REMARK = 100
_NOTES = {Sort.SUMMARY: "Summary of earlier messages", Sort.NOTICE: "Shown to the assistant"}
_SPEAKERS = {Sort.PROMPT: "## User\n\n", Sort.REPLY: "## Assistant\n\n"}


def plain_lines(thread: Thread, items: Sequence[Kept | str], origin: str) -> Iterator[Line]:
    """First the note `origin`, then these pieces. Stubs that follow each other share a note."""
    whole = (item._replace(as_stub=False) if isinstance(item, Kept) else item for item in items)
    remarks: list[str] = []
    step = Step({})
    for at, (item, line) in enumerate(zip(items, thread.lines(whole), strict=True)):
        step = Step({}, time=line.step.time)  # Its ids and its model mean nothing elsewhere.
        if not at:
            yield Line(Sort.NOTICE, step, origin)
        if line.call and isinstance(item, Kept) and item.as_stub:
            remarks.append(_remark(line.call, line.failed))
            continue
        yield from _tool_calls(remarks, step)
        remarks = []
        yield Line(line.sort if line.sort in _SPEAKERS else Sort.NOTICE, step, _text(line))
    yield from _tool_calls(remarks, step)


def document(title: str, lines: Iterable[Line]) -> str:
    """One message in Markdown, to be pasted into a web chat."""
    opening = f"Please read this earlier conversation, and carry on from its end.\n\n# {title}"
    said = (_SPEAKERS.get(line.sort, "") + line.text for line in lines)
    return "\n\n".join([opening, *said, "# End of the earlier conversation\n"])


def _text(line: Line) -> str:
    if line.call:
        return note("Tool call", f"{_remark(line.call, line.failed)}\n\n{line.text}".rstrip())
    if not (message := line.message) or line.sort in _SPEAKERS or line.text.startswith(GAP):
        return line.text
    about = " ".join([message.label, message.detail]) if line.sort is Sort.NOTICE else ""
    said = [about.strip(), message.text or line.text, *(NO_IMAGE for _ in message.attachments)]
    return note(_NOTES[line.sort], "\n\n".join(filter(None, said)))


def _remark(call: ToolCall, has_failed: bool) -> str:
    about = ": ".join(filter(None, [call.label or call.name or "Tool", calls.gist(call)]))
    return words.one_line(about, _LONGEST_REMARK) + (" (failed)" if has_failed else "")


def _tool_calls(remarks: Sequence[str], step: Step) -> Iterator[Line]:
    if remarks:
        yield Line(Sort.NOTICE, step, note("Tool calls, without their output", "\n".join(remarks)))
