"""What a transcript tells of its session: its id, its project, and the time of its last update."""

import posixpath
from typing import BinaryIO

from reprieve.clients.gemini.records import settings_in
from reprieve.clients.summary import Facts
from reprieve.clients.types import Summary
from reprieve.conversation.lines import Record
from reprieve.conversation.messages import Step
from reprieve.conversation.records import moment, text_at


class GeminiFacts(Facts):
    def note(self, record: Record, step: Step) -> None:
        if not step.id and (settings := settings_in(step.data)):
            known, hash = self.known, text_at(settings, "projectHash")
            self.known = known._replace(
                session=text_at(settings, "sessionId") or known.session,
                clock=moment(settings, "lastUpdated") or known.clock,
                project_key=f"tmp/{hash}" if hash else known.project_key,
            )

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        stem, _, _ = posixpath.basename(self.path).partition(".")
        is_blank = summary.clock is not None and not summary.digests
        return summary._replace(session=summary.session or stem, is_blank=is_blank)
