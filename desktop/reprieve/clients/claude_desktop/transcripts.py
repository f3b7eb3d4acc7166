"""Cowork's transcripts are Claude Code's. The app's own records give their titles."""

from typing import BinaryIO

from reprieve import words
from reprieve.clients.claude import transcripts as claude
from reprieve.clients.claude_desktop import layout
from reprieve.clients.summary_builder import LONGEST_LINE, NAMED
from reprieve.clients.types import Mention, Summary
from reprieve.conversation.lines import parse
from reprieve.conversation.records import counted_moment, text_at

reader, copier, has_written = claude.reader, claude.copier, claude.has_written


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    if task := layout.task_of(path):
        summary = claude.summarise(stream, layout.within_task(path), earlier)
        return summary._replace(needs=[f"{task}audit.jsonl"])
    stream.seek(0)
    record = parse(stream.read(LONGEST_LINE)) or {}
    session, title = text_at(record, "cliSessionId"), words.one_line(text_at(record, "title"))
    time = counted_moment(record, "lastActivityAt", per_second=1000)
    mention = Mention(session, title, text_at(record, "cwd"), time, is_evidence=True)
    return Summary(
        session=session,
        title=title,
        title_rank=NAMED if title else 0,
        mentions=[mention] if session else [],
    )
