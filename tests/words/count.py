"""Compares what was said in a session with what Reprieve gives back."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tests.archive import plain_reader
from tests.support.commands import Reprieve
from tests.words import claude, codex, copilot, gemini, opencode, pi, places, product, qwen, strings
from tests.words.places import Shown
from tests.words.said import Role, Said, all_words, content_of, records_in, words

RULES = {
    "claude": claude,
    "gemini": gemini,
    "codex": codex,
    "opencode": opencode,
    "copilot": copilot,
    "qwen": qwen,
    "pi": pi,
}
PLACES = ("viewer", "search", "md", "html", "json", "pdf", "lean")
SPEAKERS = (Role.USER, Role.ASSISTANT)

_UNDER = {
    Role.USER: (Role.USER,),
    Role.ASSISTANT: (Role.ASSISTANT,),
    Role.COMMAND: (Role.COMMAND, Role.USER),
    Role.AGENT: (None,),
}
_UNDER_ON_PAGES = _UNDER | {Role.COMMAND: (Role.USER,), Role.AGENT: (None, Role.ASSISTANT)}
_LINK_TO_ITSELF = re.compile(r"\[(http[^\]\s]+)\]\(\1\)")  # A page has its address once.
_NO_BUDGET = 100_000_000
_REMARK_IN_A_COPY = re.compile(r"\[[^\[\]]*left out[^\[\]]*\]", re.IGNORECASE)
# A query holds up to 64 words and 1,000 characters.
_PHRASE_WORDS = 40
_LONGEST_QUERY = 900
# In the scripts of South and Southeast Asia a word can end with a sign that is no letter.
_SEARCHED_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u109f])+")
_QUOTES = re.compile('["“”„«»「」]')

reprieve = Reprieve()


class Fault(NamedTuple):
    session: str
    place: str
    problem: str
    text: str

    @property
    def kind(self):
        kinds = ("missing", "under another name", "too often", "not said")
        return next((kind for kind in kinds if kind in self.problem), "other")

    def __str__(self):
        return f"{self.session[:13]} {self.place}: {self.problem}: {self.text.strip()[:200]!r}"


@dataclass
class Count:
    faults: list = field(default_factory=list)
    said: Counter = field(default_factory=Counter)
    """How many things were said in each way."""
    messages: Counter = field(default_factory=Counter)
    """How many things were said, by client and speaker."""
    words: Counter = field(default_factory=Counter)
    """How many words they have, by client and speaker."""
    strings: Counter = field(default_factory=Counter)
    copies: dict = field(default_factory=dict)
    """By the id of each session, what `lean` reported of its copy."""


def sessions_in(home):
    return [session for rules in RULES.values() for session in rules.sessions(home)]


def count(sessions):
    """They are in the current home, and are archived. The home gains a lean copy of each."""
    reprieve("index")
    listed = {session["id"] for session in reprieve.json("list")}
    for session in sessions:
        # A file that is not named by a UUID is listed under its name and a few letters more.
        session.id = next((id for id in listed if id.rpartition("-")[0] == session.id), session.id)
    listed |= {session["id"] for session in reprieve.json("lost")}
    result = Count(faults=list(_check_archive(sessions)))
    for session in sessions:
        due = required(session.said)
        result.said.update(one.how for one in due)
        for one in due:
            result.messages[session.client, one.role] += 1
            result.words[session.client, one.role] += len(one.text.split())
        if session.id in listed:
            faults = [*_check_reading(session, result), *_check_search(session)]
        else:
            faults = [
                (place, "session missing", one.text)
                for place in PLACES
                for one in due
                if one.is_live or place != "lean"
            ]
        result.faults += [Fault(session.id, *fault) for fault in faults]
    for session in sessions:
        if session.id in listed and any(one.role in SPEAKERS for one in live(session)):
            result.faults += [Fault(session.id, "lean", *f) for f in _check_copy(session, result)]
    return result


def required(said):
    return [one for one in said if one.role is not Role.CLIENT and not one.is_optional]


def live(session):
    """What its lean copy must say. It may also have the commands that it can do without."""
    return [
        one if one.is_live else replace(one, is_optional=True)
        for one in map(_as_copied, session.said)
        if one.is_live or one.role is Role.COMMAND
    ]


def _as_copied(one):
    """The copy of a subagent is a session of its own, which its instructions open as a prompt."""
    return replace(one, role=Role.USER) if one.how == "instructions" else one


def compare(said, shown, *, is_exact=True):
    """Strike each thing said from the text under its speaker's name. None of that may be left."""
    shown = list(shown)
    left = dict.fromkeys((*Role, None), "|")
    for role, text in shown:
        left[role] += f" {words(text)} |"
    spoken = (one for one in said if one.role is not Role.CLIENT)
    for one in sorted(spoken, key=lambda one: (one.is_optional, -len(words(one.text)))):
        if key := words(one.text):
            is_found = any(_strike(left, role, key) for role in _UNDER[one.role])
        else:  # Such as an emoji alone.
            is_found = any(one.text.strip() in s.text for s in shown if s.role in _UNDER[one.role])
        if not is_found and not one.is_optional:
            is_elsewhere = any(f" {key} " in text for text in left.values())
            yield f"{one.how} {'under another name' if is_elsewhere else 'missing'}", one.text
    for role in SPEAKERS if is_exact else ():
        for rest in filter(str.strip, left[role].split("|")):
            yield f"not said by the {role}, or not that often", rest


def compare_letters(said, shown):
    """For pages, where a line may end in the middle of a word and calls are among the replies."""
    left = dict.fromkeys((*SPEAKERS, None), "")
    for role, text in shown:
        left[role] += _letters(words(text))
    for one in sorted(required(said), key=lambda one: -len(one.text)):
        is_formatted = one.role is Role.ASSISTANT
        key = _letters(words(_LINK_TO_ITSELF.sub(r"\1", one.text) if is_formatted else one.text))
        roles = [role for role in _UNDER_ON_PAGES[one.role] if key in left[role]]
        for role in roles[:1] if key else ():
            left[role] = left[role].replace(key, "|", 1)
        if not roles:
            is_elsewhere = any(key in text for text in left.values())
            yield f"{one.how} {'under another name' if is_elsewhere else 'missing'}", one.text


def _letters(text):
    return text.replace(" ", "")


def _strike(left, role, key):
    """A whole message goes first, so that "yes" is not struck from the middle of a longer one."""
    for pattern, rest in ((f"| {key} |", "|"), (f" {key} ", " | ")):
        if pattern in left[role]:
            left[role] = left[role].replace(pattern, rest, 1)
            return True
    return False


def _check_archive(sessions):
    """The archive is read without Reprieve, as its format describes."""
    stored = plain_reader.versions(Path(os.environ["REPRIEVE_HOME"], "archive"))
    for session in sessions:
        for file in session.files:
            _client_folder, *path = file.relative_to(Path.home()).parts
            path = path[1:] if session.client == "pi" else path  # Its folder is .pi/agent.
            if stored.get("/".join(path), [])[-1:] not in ([file.read_bytes()], [content_of(file)]):
                yield Fault(session.id, "archive", "not byte for byte", file.name)


def _check_reading(session, result):
    def export(format):
        return reprieve("export", session.id, "--format", format).stdout

    document = json.loads(export("json"))
    remarks = [
        Said(Role(entry["kind"]), part["text"], "remark", is_optional=True)
        for entry in places.entries(document)
        for part in entry["parts"]
        if entry["kind"] in SPEAKERS and part["style"] == "remark"
    ]
    viewed = list(places.in_viewer(session.id))
    for place, said, shown in (
        ("viewer", session.said, viewed),
        ("json", session.said, places.in_json(document)),
        ("md", session.said + remarks, places.in_markdown(export("md"), document)),
        ("html", session.said + remarks, places.in_html(export("html"))),
    ):
        yield from ((place, *fault) for fault in compare(said, shown))

    pdf = reprieve("export", session.id, "--format", "pdf").stdout_bytes
    yield from (("pdf", *f) for f in compare_letters(session.said, places.in_pdf(pdf, document)))

    page = strings.Page([document["title"], *(text for _, text in viewed)])
    added = strings.Page([one.text for one in session.said if one.how == "added"])
    for path, text in strings.long_strings(session.records):
        if strings.is_bookkeeping(session.client, path):
            result.strings["bookkeeping"] += 1
        elif not (lines := page.lacks(text)):
            result.strings["shown"] += 1
        elif lines := added.lacks("\n".join(lines)):
            yield "strings", f"not shown: {path}", "\n".join(lines)
        else:
            result.strings["added by the client in the user's name"] += 1


def _check_search(session):
    """Every word is looked for, in phrases. A hit is a message, so the hits can be counted."""
    said = session.said[session.inherited :] + session.earlier
    keys = [(one.role, f" {all_words(one.text)} ") for one in said]
    asked = [
        (one, times, phrase)
        for one, times in Counter(replace(one, is_live=True) for one in said).items()
        for phrase in islice(_phrases(one.text), 1 if one.role is Role.CLIENT else None)
        if not one.is_optional
    ]
    queries = [f'"{_QUOTES.sub(" ", phrase)}"' for _, _, phrase in asked]
    answers, faults = product.speakers_found(session.id, queries), {}
    for (one, times, phrase), found in zip(asked, answers, strict=True):
        sought = f" {all_words(phrase)} "
        sayers = Counter(role for role, key in keys if sought in key)
        is_found = found.count(one.role) >= times if one.role in SPEAKERS else bool(found)
        if not is_found and one.role is not Role.CLIENT:
            faults[one] = f"{one.how} missing"
        elif found.count(Role.USER) > sayers[Role.USER] + sayers[Role.COMMAND]:
            faults[one] = f"{one.how} found too often as the user's"
        elif one.role is Role.ASSISTANT and found.count(one.role) > sayers.total():
            faults[one] = f"{one.how} found too often"
    return [("search", problem, one.text) for one, problem in faults.items()]


def _phrases(text):
    """They cover the text. The last overlaps the one before, so that it is not a common word."""
    spans = [found.span() for found in _SEARCHED_WORD.finditer(text)]
    last = max(0, len(spans) - _PHRASE_WORDS)
    for first in (*range(0, last, _PHRASE_WORDS), last) if spans else ():
        (start, _), (_, end) = spans[first], spans[first : first + _PHRASE_WORDS][-1]
        phrase = re.sub(r"[-=_─ \n]{4,}", " ", text[start:end])
        yield phrase if len(phrase) < _LONGEST_QUERY else phrase[:_LONGEST_QUERY].rpartition(" ")[0]


def _check_copy(session, result):
    """The copy is read by the count's own rules, as the original is."""
    done = reprieve.attempt("lean", session.id, "--max-tokens", _NO_BUDGET, "--json")
    if done.exit_code:
        yield "no copy", done.stderr
        yield from compare(live(session), [])
        return
    made = result.copies[session.id] = json.loads(done.stdout)
    copied = RULES[session.client].said_in(records_in(Path(made["path"]).read_bytes()))
    shown = [
        Shown(one.role if one.role in _UNDER[Role.COMMAND] + SPEAKERS else None, text)
        for one in map(_as_copied, copied)
        if one.is_live and (text := _REMARK_IN_A_COPY.sub("", one.text))
    ]
    yield from compare(live(session), shown)
