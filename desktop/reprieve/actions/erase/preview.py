"""What an erase takes, in figures and in words, before and after it is done."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.erase.commit import leftovers
from reprieve.actions.erase.plan import ErasePlan
from reprieve.archive.marks import is_derived
from reprieve.sessions.computers import computer_names
from reprieve.sessions.session import Session, SessionKey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

REVOKE = (
    "Revoke the key or change the password anyway. It was sent to the assistant's provider, "
    "and may be in backups, in exports, and in the client's own logs."
)
_ELSEWHERE = "Exports, your own backups, and the client's logs and indexes are not touched."
_OLD_COPIES = (
    "A git host, a bucket with versions, a sync service or a backup may keep old copies of a "
    "mirror. Your other computers keep theirs until you accept the erase there."
)


class ErasePreview(NamedTuple):
    """Paths are as they are shown."""

    sessions: Sequence[Session] = ()
    """Those that go whole."""
    changed: Sequence[Session] = ()
    """Those that stay, without the secret."""
    copies: Sequence[Session] = ()
    """Sessions that were made from the erased ones, and stay."""
    alike: Sequence[Session] = ()
    """Others that begin the same way, and stay."""
    memory: Sequence[str] = ()
    versions: int = 0
    length: int = 0
    places: int = 0
    history_entries: int = 0
    marks: int = 0
    set_aside: int = 0
    deleted: Sequence[str] = ()
    """The clients' own files that are deleted."""
    rewritten: Sequence[str] = ()
    to_edit: Sequence[str] = ()
    """The user's own files, which stay as they are."""
    mirrors: Sequence[str] = ()
    """The names of those that are not cleaned yet."""
    is_text: bool = False
    is_nothing: bool = False
    computer: str = ""
    """The other computer whose erase this is, if any."""
    time: str = ""
    refusals: Sequence[str] = ()
    """Why it cannot be done now."""
    problems: Sequence[str] = ()
    is_done: bool = False
    unfinished: Sequence[str] = ()
    hidden_titles: Collection[SessionKey] = ()

    def title_of(self, session: Session) -> str:
        return (
            "(its title holds the secret)" if session.key in self.hidden_titles else session.title
        )

    @property
    def headline(self) -> str:
        if self.is_nothing:
            return "That text is nowhere in the archive or the clients' sessions."
        if self.computer and not self.is_done:
            return f"On “{self.computer}”, {self._what} was erased. Here, that would take:"
        return f"Erased {self._what}." if self.is_done else f"This would erase {self._what}:"

    @property
    def event(self) -> str:
        """For the list of activity."""
        asked = f", as was done on “{self.computer}”" if self.computer else ""
        return f"Erased {self._what}{asked}."

    @property
    def _what(self) -> str:
        if self.is_text:
            return "a secret"
        counted = (len(self.sessions), "session"), (len(self.memory), "memory file")
        return " and ".join(words.count(*each) for each in counted if each[0]) or "some files"

    @property
    def lines(self) -> list[str]:
        """What goes. The clients' own files come first, since users do not expect that."""
        counted = [
            (len(self.deleted), "file", "in the client's own folder, so it cannot be resumed"),
            (
                len(self.rewritten) if self.is_text else 0,
                "file",
                "of the clients, which get filler in its place",
            ),
            (self.places, "place", "in the archive, which get filler of the same length"),
            (self.versions, "archived file", f"({words.size(self.length)})"),
            (self.history_entries, "line", "in the clients' lists of prompts and sessions"),
            (self.marks, "mark", "such as a title or a label"),
            (self.set_aside, "damaged piece", "that a repair had set aside"),
        ]
        return [f"{words.count(number, noun)} {rest}" for number, noun, rest in counted if number]

    @property
    def notes(self) -> list[str]:
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        if self.copies:
            names = words.listed([session.quoted_title for session in self.copies])
            hint = "" if self.computer else f" {advice.WITH_COPIES}"
            yield f"Copies that were made from it stay, and say much the same: {names}.{hint}"
        if self.alike:
            names = words.listed([f"{s.quoted_title} ({s.id[:8]})" for s in self.alike])
            yield f"These have some of the same messages, and stay unless you erase them: {names}."
        if self.to_edit and self.is_text:
            yield (
                f"Take it out of these yourself: {', '.join(self.to_edit)}. "
                "Until then they are archived with filler."
            )
        elif self.to_edit:
            yield (
                f"Your own files stay, and are no longer archived: {', '.join(self.to_edit)}. "
                f"{advice.ARCHIVE_MEMORY_AGAIN}"
            )
        yield from self.problems
        if self.mirrors and not self.is_nothing:
            names = words.listed([f"“{name}”" for name in self.mirrors], most=len(self.mirrors))
            state = "Not cleaned yet" if self.is_done else "It is then taken out of the mirrors"
            yield f"{state}: {names}. {advice.CLEAN_MIRRORS} {_OLD_COPIES}"
        yield REVOKE if self.is_text else _ELSEWHERE


def preview_of(workspace: Workspace, plan: ErasePlan) -> ErasePreview:
    extent, other = plan.extent, plan.answering
    gone, changed = extent.dropped - extent.packed, plan.changed
    starts = plan.secret.starts if plan.secret else []
    return ErasePreview(
        sessions=plan.sessions,
        changed=changed,
        copies=plan.copies,
        alike=plan.alike,
        memory=list(map(shown, plan.memory)),
        versions=len(gone),
        length=sum(version.length for version in gone),
        places=plan.places + len(extent.packed),
        history_entries=plan.history_entries,
        marks=sum(not is_derived(entry) for entry in extent.marks.values()),
        set_aside=len(leftovers(workspace, extent)) if extent else 0,
        deleted=sorted(file.shown for file in plan.to_delete),
        rewritten=sorted({*(file.shown for file in plan.to_change), *map(shown, plan.typed)}),
        to_edit=sorted(file.shown for file in plan.to_edit),
        mirrors=list(workspace.settings.mirrors),
        is_text=bool(plan.secret or plan.places),
        is_nothing=plan.is_nothing,
        computer=computer_names(workspace).get(other.machine, "another computer") if other else "",
        time=other.time if other else "",
        refusals=plan.refusals,
        problems=plan.problems,
        hidden_titles={s.key for s in changed if any(start in s.title for start in starts)},
    )
