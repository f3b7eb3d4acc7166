"""A session's folder, from its events, and its name, from the `workspace.yaml` beside them."""

import re
from typing import BinaryIO

from reprieve import words
from reprieve.clients.copilot import layout
from reprieve.clients.summary import Facts
from reprieve.clients.types import Summarise, Summary
from reprieve.conversation.lines import GLANCE, Record, parse_value
from reprieve.conversation.messages import Rank, Step
from reprieve.conversation.records import text_at

# A name on several lines is only the first prompt again.
_NAME = re.compile(r"""(?m)^name: (?:(?P<json>".*")|'(?P<quoted>.*)'|(?P<plain>[^|>'"].*?))\r?$""")


class CopilotFacts(Facts):
    def note(self, record: Record, step: Step) -> None:
        if not self.known.project and (project := text_at(step.data, "data", "context", "cwd")):
            self.known = self.known._replace(project=project, folders=[project])


def summariser_of(path: str) -> Summarise | None:
    return _summarise_about if path.endswith(f"/{layout.ABOUT}") else None


def _summarise_about(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    stream.seek(0)
    if not (found := _NAME.search(stream.read(GLANCE).decode("utf-8-sig", "replace"))):
        return Summary()
    if found["json"]:
        name = str(parse_value(found["json"]) or "")
    else:
        name = found["plain"] or found["quoted"].replace("''", "'")
    return Summary(title=words.one_line(name), title_rank=Rank.SIDE_FILE if name else Rank.NONE)
