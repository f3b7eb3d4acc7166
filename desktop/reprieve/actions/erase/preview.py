"""What an erase takes, in figures and in words, before and after it is done."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.erase import live
from reprieve.actions.erase.commit import leftovers
from reprieve.actions.erase.plan import ErasePlan, EraseRequest
from reprieve.archive.marks import is_derived
from reprieve.conversation.redact import redact
from reprieve.sessions.computers import computer_names
from reprieve.sessions.session import Session, SessionKey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

REVOKE = (
    "Revoke the key or change the password anyway, at the service that gave it to you. It was "
    "sent to the assistant's provider, and may be in backups, exports and the client's own logs."
)
_ELSEWHERE = (
    "Reprieve cannot reach your exports and backups, the client's own logs and indexes, or "
    "what the assistant's provider keeps."
)
OLD_COPIES = (
    "A git repository, the service that holds a mirror, or a backup may keep old copies. "
    "Your other computers keep theirs until you accept the erase there."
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
        if session.key in self.hidden_titles:
            return "(its title holds the secret)"
        return redact(session.title)

    @property
    def headline(self) -> str:
        if self.is_nothing and self.is_text:
            return "That text is nowhere in the archive or the clients' sessions."
        if self.is_nothing:
            return "There is nothing left to erase."
        if self.computer and not self.is_done:
            return f"“{self.computer}” erased {self._what}. This computer can do the same."
        return f"Erased {self._what}." if self.is_done else f"This would erase {self._what}."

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

    def confirmed(self, request: EraseRequest) -> EraseRequest:
        """Exactly what this shows of the request, though a project or its copies have grown."""
        if request.text is not None:
            return request
        sessions = [session.full_id for session in self.sessions]
        return EraseRequest(sessions, memory=self.memory if request.projects else request.memory)

    @property
    def warning(self) -> str:
        """What happens in the clients' own folders. It comes first, since few expect it."""
        if self.unfinished:  # They may be just what is left.
            return ""
        # A secret stays in a client's database, as one of the `problems` says.
        changed = [session for session in self.changed if not session.client.database]
        there = [s for s in (changed if self.is_text else self.sessions) if s.copies]
        titles = sorted({session.client.title for session in there})
        clients = words.listed(titles or ["the client's own folder"], most=len(titles) + 1)
        if self.is_text and self.rewritten:
            was = "was" if self.is_done else "is"
            own = f"the files of {clients}" if titles else clients
            return (
                f"It {was} overwritten with “xxxx” in {own} too. "
                "All around it stays, and the sessions can still be continued."
            )
        if not self.deleted or self.is_text:
            return ""
        if len(there or self.deleted) == 1:
            copy, was, it = "copy", "was" if self.is_done else "is", "it"
        else:
            copy, was, it = "copies", "were" if self.is_done else "are", "them"
        after = f", so you cannot continue {it} there any more" if there else ""
        return f"The {copy} in {clients} {was} deleted too{after}."

    @property
    def lines(self) -> list[str]:
        """What goes, in figures."""
        in_clients = "in the client's own folder"
        counted = [
            (len(self.deleted), "file", in_clients),
            (len(self.rewritten) if self.is_text else 0, "file", in_clients),
            (self.places, "place", "in the archive"),
            (self.versions, "file", f"in the archive, every version ({words.size(self.length)})"),
            (self.history_entries, "line", "in the lists of past prompts and sessions"),
            (self.marks, "note", "of yours, such as a title, a label or a star"),
            (self.set_aside, "damaged piece", "that a repair had set aside"),
        ]
        return [f"{words.count(number, noun)} {rest}" for number, noun, rest in counted if number]

    @property
    def notes(self) -> list[str]:
        return list(filter(None, [*self.remarks, self.about_mirrors, self.last_word]))

    @property
    def remarks(self) -> list[str]:
        """What stays on this computer, though the user may want it gone."""
        return list(self._remarks())

    @property
    def about_mirrors(self) -> str:
        if not self.mirrors or self.is_nothing:
            return ""
        if self.is_done:
            return f"{not_cleaned(self.mirrors)} {advice.CLEAN_MIRRORS} {OLD_COPIES}"
        return f"The next sync takes it out of {_mirrors(self.mirrors)}. {OLD_COPIES}"

    @property
    def last_word(self) -> str:
        """What no erase can do."""
        return REVOKE if self.is_text else "" if self.is_nothing else _ELSEWHERE

    def _remarks(self) -> Iterator[str]:
        if self.copies:
            names = words.listed([session.quoted_title for session in self.copies])
            hint = "" if self.computer or self.is_done else f" {advice.WITH_COPIES}"
            yield f"These copies say much the same, and stay: {names}.{hint}"
        if self.alike:
            names = words.listed([f"{s.quoted_title} ({s.id[:8]})" for s in self.alike])
            yield f"These have some of the same messages, and stay unless you erase them: {names}."
        if self.to_edit and self.is_text:
            yield (
                f"Take it out of these yourself: {', '.join(self.to_edit)}. "
                "Until then they are archived with “xxxx” in its place."
            )
        elif self.to_edit:
            yield (
                f"Your own files stay, and are no longer archived: {', '.join(self.to_edit)}. "
                f"{advice.ARCHIVE_MEMORY_AGAIN}"
            )
        yield from self.problems


def not_cleaned(mirrors: Sequence[str]) -> str:
    return f"It is not taken out of {_mirrors(mirrors)} yet."


def _mirrors(names: Sequence[str]) -> str:
    listed = words.listed([f"“{name}”" for name in names], most=len(names))
    return f"the mirrors {listed}" if names[1:] else f"the mirror {listed}"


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
        deleted=sorted(map(live.name_of, plan.to_delete)),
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
