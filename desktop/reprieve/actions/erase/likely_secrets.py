"""Looking through the archive for what `redact` would mask. Nothing that is found is stored."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.erase.secret import LONGEST, SHORTEST
from reprieve.actions.memory import memory_path
from reprieve.archive import reader
from reprieve.archive.erasures import TEXT
from reprieve.archive.fingerprints import windows
from reprieve.archive.versions import Version
from reprieve.capture.sources import is_memory, role_of
from reprieve.clients.types import Role
from reprieve.conversation import redact
from reprieve.conversation.streams import unpacked
from reprieve.errors import DamageError
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system.paths import shown
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

# A pattern holds the interpreter until it is done, and the window's thread must wait for it.
_PIECE = 2**18
_AROUND = 40
_REACH = LONGEST + 4 * _AROUND


def _ending_in(end: str) -> str:
    """One search for the character that many end in is quicker than one for each of them."""
    starts = (re.escape(start) for start in redact.STARTS if start.endswith(end))
    return f"{end}(?:{'|'.join(f'(?<=({start}))' for start in starts)})"


# The whole patterns are slow, so they see only the surroundings of what these find.
_OTHERS = [re.escape(start) for start in redact.STARTS if not start.endswith(("_", "-"))]
_STARTS = [re.compile(each.encode()) for each in (_ending_in("_"), _ending_in("-"), *_OTHERS)]
_CUES = [re.compile(cue.encode()) for cue in redact.CUES]
_REST_OF_WORD = re.compile(rb"[^\s\"'\\]{0,%d}" % LONGEST)
_REST_OF_BLOCK = re.compile(rb"(?s:.{0,%d}?)(?:-----END [A-Z ]*-----|[^\\]\"[,}])" % LONGEST)
_ESCAPE = re.compile(r"\\+([\"/nrt]|u[0-9a-fA-F]{4})")
_ESCAPED = {"n": "\n", "r": "\n", "t": "\t", '"': '"', "/": "/"}
_END_OF_LINE = re.compile(r"(?<![\w+/=])[A-Za-z0-9+/]+=*(?=[ \"']*$)", re.MULTILINE)
_LINE_OF_A_KEY = 40

_FILLER = re.compile(rf"{TEXT}{{6}}|([^A])\1{{7}}|\.\.\.|…|\*\*|[$%][{{(A-Z]|[\"<>{{}}\0\ufffd]")
_EXAMPLE = re.compile(
    r"example|your|dummy|fake|sample|placeholder|redacted|changeme|abcdef|qwerty|123456",
    re.IGNORECASE,
)
# Any short word turns up by chance in a long key.
_LONGEST_EXAMPLE = 64
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_PHRASE = re.compile(r"(?:[A-Za-z][a-z]*\d*[-_.])+[A-Za-z]?[a-z]*\d*")
_CODE = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+|[~.]*/.*|.*://.*|.*[()\[\]].*")

_searched: set[int] = set()
"""Stored files in which this process found nothing, by their frames. They are not read again."""


@dataclass(frozen=True)
class LikelySecret:
    kind: str
    masked: str
    """Enough to tell which one it is, and too little to use."""
    text: str = field(repr=False)
    is_known_kind: bool = True
    """If not, only the words before it say that it is a secret."""


class KeptSecret(NamedTuple):
    """One that is in the archive."""

    secret: LikelySecret
    sessions: Sequence[Session]
    """The latest first."""
    titles: Sequence[str]
    """Theirs, with no secret in them."""
    files: Sequence[str]
    """The files of no session that have it, as they are shown."""

    @property
    def places(self) -> list[str]:
        return [*(f"“{words.one_line(title, 60)}”" for title in self.titles), *self.files]


class SecretsFound(NamedTuple):
    secrets: Sequence[KeptSecret] = ()
    """The surest first."""
    problems: Sequence[str] = ()

    @property
    def text(self) -> str:
        if not self.secrets:
            return "Nothing in the archive looks like a key or a password."
        return f"The archive holds {words.count(len(self.secrets), 'likely secret')}."

    @property
    def mirror_warning(self) -> str:
        """For someone who adds a mirror that is not encrypted."""
        return f"{self.text} {advice.LIST_SECRETS}" if self.secrets else ""


def likely_secrets(workspace: Workspace) -> SecretsFound:
    if not workspace.has_archive():
        return SecretsFound()
    known = survey(workspace, checks_sizes=False).with_lost
    versions = workspace.ledger_index.versions()
    meter = Meter(workspace.progress, "Looking for secrets", sum(v.length for v in versions))
    secrets: dict[str, LikelySecret] = {}
    holders: dict[str, set[Version]] = defaultdict(set)
    unread = set()
    for version in versions:
        try:
            for secret in _in_version(workspace, version, meter):
                holders[secret.text].add(version)
                if secret.is_known_kind or secret.text not in secrets:
                    secrets[secret.text] = secret
        except DamageError:
            unread.add(version.path)
    owners = defaultdict(list)
    for session in known if secrets else ():
        for file in session.stored_files:
            owners[file].append(session)

    def kept(secret: LikelySecret) -> KeptSecret:
        theirs = {s.key: s for v in holders[secret.text] for s in owners[v.file]}.values()
        sessions = sorted(theirs, key=lambda session: -(session.last_activity or 0))
        titles = [_without(secrets.values(), session.title) for session in sessions]
        files = {_name(version) for version in holders[secret.text] if not owners[version.file]}
        return KeptSecret(secret, sessions, titles, sorted(files))

    problems = []
    if unread and workspace.archive.is_steady():
        problems.append(f"Damaged parts of {words.listed(sorted(unread))} could not be searched.")
    return SecretsFound(sorted(map(kept, secrets.values()), key=_rank), problems)


def secrets_in(text: str) -> list[LikelySecret]:
    found: dict[str, LikelySecret] = {}
    for secret in _in_chunks([words.storable(text).encode()]):
        found.setdefault(secret.text, secret)
    return list(found.values())


def _in_version(workspace: Workspace, version: Version, meter: Meter) -> Iterator[LikelySecret]:
    listed = workspace.ledger_index.frames(version)
    if (identity := hash(tuple(listed))) in _searched:
        meter.advance(version.length)
        return

    def pieces() -> Iterator[bytes]:
        stored, done = reader.open_version(workspace.archive, version, listed), 0
        with unpacked(stored, version.path) as stream:
            while piece := stream.read(_PIECE):
                meter.advance(step := min(len(piece), version.length - done))
                done += step
                yield piece

    has_any = False
    for secret in _in_chunks(pieces()):
        has_any = True
        yield secret
    if not has_any:
        _searched.add(identity)


def _in_chunks(chunks: Iterable[bytes]) -> Iterator[LikelySecret]:
    """One may come more than once. In each piece, those of a known kind come first."""
    for window, offset in windows(itertools.chain(chunks, [b""]), _REACH + _AROUND):
        first = _AROUND if offset else 0
        is_last = len(window) <= _REACH + _AROUND
        last = len(window) if is_last else len(window) - _REACH
        for patterns, content in ((_STARTS, window), (_CUES, window.lower())):
            for cue in (found for each in patterns for found in each.finditer(content)):
                start, stop = cue.span(cue.lastindex or 0)
                if first <= start < last:
                    yield from _at(window, start, stop)


def _at(content: bytes, start: int, stop: int) -> Iterator[LikelySecret]:
    """The secrets that begin at a cue, or right after it."""
    is_block = content.startswith(b"-----", start)
    rest = (_REST_OF_BLOCK if is_block else _REST_OF_WORD).match(content, stop + _AROUND // 2)
    end = rest.end() + 1 if rest else stop + LONGEST
    before, cue, after = (
        _plain(content[a:b])
        for a, b in itertools.pairwise([max(0, start - _AROUND), start, stop, end])
    )
    text = before + cue + after
    for seen in redact.sightings(text):
        is_here = len(before) <= seen.start < len(before + cue) + _AROUND // 2
        if is_here and (secret := _secret(text, seen)):
            yield secret


def _plain(content: bytes) -> str:
    def character(escape: re.Match[str]) -> str:
        return _ESCAPED.get(escape[1]) or chr(int(escape[1][1:], 16))

    return words.storable(_ESCAPE.sub(character, content.decode(errors="replace")))


def _secret(around: str, seen: redact.Sighting) -> LikelySecret | None:
    """None for filler, an example, code, and a piece of an encoded picture."""
    text = around[seen.start : seen.stop]
    if seen.kind == redact.PRIVATE_KEY:
        text = _body(text)
    elif not seen.prefix:
        text = text.rstrip(".")
    own = text.removeprefix(seen.prefix)
    is_example = len(own) <= _LONGEST_EXAMPLE and _EXAMPLE.search(own)
    if not SHORTEST <= len(text) <= LONGEST or _FILLER.search(own) or is_example:
        return None
    if seen.prefix:
        neighbours = around[max(0, seen.start - 1) : seen.start], around[seen.stop : seen.stop + 1]
        if _PHRASE.fullmatch(own) or all(neighbour in ("+", "/") for neighbour in neighbours):
            return None
    elif not _is_random(text) or (_CODE.fullmatch(text) and _is_wordy(text, 0.6)):
        return None
    shown_start = seen.prefix if text.startswith(seen.prefix) else ""
    shown_end = own.rstrip("=")[-4:] if len(own) >= 16 else ""
    return LikelySecret(seen.kind, f"{shown_start}••••••••{shown_end}", text, bool(seen.prefix))


def _body(block: str) -> str:
    """The lines of a private key, without what a tool put before each."""
    lines = _END_OF_LINE.findall(re.sub(".*-----END.*", "", block))
    full = [line for line in lines if len(line) >= _LINE_OF_A_KEY]
    last = lines[lines.index(full[-1]) + 1 :][:1] if full and "-----END" in block else []
    return "\n".join(full + last)


def _is_random(text: str) -> bool:
    if len(re.findall(r"\d[A-Za-z]", text)) > 1:
        return True
    is_mixed = re.search(r"\d", text) or len(re.findall(r"[a-z][A-Z]", text)) > 3
    return bool(is_mixed and re.search("[A-Za-z]", text)) and not _is_wordy(text, 0.75)


def _is_wordy(text: str, share: float) -> bool:
    return sum(map(len, _WORD.findall(text))) > share * sum(map(str.isalnum, text))


def _without(secrets: Iterable[LikelySecret], title: str) -> str:
    """A title may have cut the secret short."""
    for secret in secrets:
        title = title.replace(" ".join(secret.text.split()), secret.masked)
        at = title.rfind(secret.text[:SHORTEST])
        if at >= 0 and secret.text.startswith(title[at:].rstrip("….")):
            title = title[:at] + secret.masked
    return title


def _name(version: Version) -> str:
    if is_memory(version.source, version.path):
        return shown(memory_path(version))
    is_history = role_of(version.source, version.path) is Role.HISTORY_FILE
    return "the list of past prompts" if is_history else version.path


def _rank(kept: KeptSecret) -> tuple[bool, float, str]:
    latest = (kept.sessions[0].last_activity or 0) if kept.sessions else 0
    return not kept.secret.is_known_kind, -latest, kept.secret.masked
