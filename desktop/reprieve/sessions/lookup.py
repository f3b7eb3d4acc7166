"""Finding some sessions without surveying all of them. They come without their deadlines."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.capture.scan import Scan
from reprieve.capture.sources import ClientFolder, LiveFile, client_of, find_sources
from reprieve.catalog.links import Depth, Link
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.clients.types import FileRole, Role, Summary
from reprieve.errors import ReprieveError
from reprieve.sessions.classify import Classification, Live
from reprieve.sessions.inventory import Inventory, read_ledgers, recent_prompts
from reprieve.sessions.session import MarkName, Session, SessionKey, latest_first
from reprieve.sessions.summaries import Summariser
from reprieve.workspace import Workspace

_MOST_NAMED = 5


class Heading(NamedTuple):
    """One of the names that a session goes by: a title that it has or had, with its labels."""

    key: SessionKey
    text: str
    project: str


def find(workspace: Workspace, given: str) -> Session:
    """The session with this id, or the only one whose id starts so. `client:` may come first."""
    return unless_lost(find_readable(workspace, given))


def find_readable(workspace: Workspace, given: str) -> Session:
    """As `find`, but it may be a lost one."""
    _, start = _split(given)
    return choose(_load(workspace, starts=[start]) if start else [], given)


def load(workspace: Workspace, keys: Iterable[SessionKey]) -> list[Session]:
    """These sessions as they are now, lost ones too, the latest first."""
    wanted = set(keys)
    found = _load(workspace, ids={key.id for key in wanted}) if wanted else []
    return sorted((session for session in found if session.key in wanted), key=latest_first)


def reload(workspace: Workspace, session: Session) -> Session:
    return unless_lost(choose(load(workspace, [session.key]), str(session.key)))


def marked(workspace: Workspace, is_wanted: Callable[[str], bool]) -> list[Session]:
    """The sessions that have a mark of such a name."""
    read_ledgers(workspace)
    marks = workspace.ledger_index.marks().items()
    keys = (key for key, named in marks if any(v and is_wanted(name) for name, v in named.items()))
    return load(workspace, map(SessionKey._make, keys))


def headings(workspace: Workspace) -> list[Heading]:
    """Enough to tell which sessions are worth loading for a title, a label or a project."""
    read_ledgers(workspace)
    link_new(workspace, Depth.TITLES)
    marks, links = workspace.ledger_index.marks(), workspace.ledger_index.links.titled()
    scan = _scan_unarchived(workspace, lambda id: False)
    for (client, id), files in _classify(workspace, scan.every_file()).sessions.items():
        links += [Link(id, client, True, said.title, said.project) for _, said in files.live]
    for (client, id), named in marks.items():
        title, project = named.get(MarkName.TITLE), named.get(MarkName.PROJECT)
        links.append(Link(id, client, True, str(title or ""), str(project or "")))
    found = []
    for link in links:
        key = SessionKey(link.client, link.subject)
        labels = marks[key].get(MarkName.LABELS) if key in marks else None
        text = (
            " · ".join([link.title, *map(str, labels)]) if isinstance(labels, list) else link.title
        )
        found.append(Heading(key, text, link.project))
    return found


def count_unarchived(workspace: Workspace) -> int:
    """How many sessions have bytes in their client that the archive lacks."""
    is_missing = bool(read_ledgers(workspace))
    link_new(workspace)
    scan, stamps = Scan(workspace, lambda source: None), workspace.ledger_index.stamps()
    changed = [file for file in scan.files if stamps.get(file.key) != file.found.stamp.text]
    ids = ids_of(workspace, changed)
    sessions, _ = Inventory.of_some(workspace, scan, ids, changed, is_missing).assemble({}, {})
    return sum(not session.archived for session in sessions)


def choose(sessions: Sequence[Session], given: str) -> Session:
    """The one that `given` names. A lost session counts only if no other does."""
    client, start = _split(given)
    fitting = [
        s for s in sessions if s.id.lower().startswith(start) and client in ("", s.client.name)
    ]
    fitting = [session for session in fitting if not session.is_lost] or fitting
    match [session for session in fitting if session.id.lower() == start] or fitting:
        case [session] if start:
            return session
        case [_, _, *_] as several if start:
            is_shared = len({session.id for session in several}) < len(several)
            names = sorted(words.one_line(str(s.key) if is_shared else s.id) for s in several)
            listed = ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")
            advice = (
                "Put its client before the id, as there." if is_shared else "Give more of the id."
            )
            raise ReprieveError(
                f"“{words.one_line(given)}” fits {len(names)} sessions ({listed}). {advice}"
            )
    raise ReprieveError(
        f"No session's id starts with “{words.one_line(given)}”. “reprieve list” shows them all."
    )


def unless_lost(session: Session) -> Session:
    if session.is_lost:
        raise ReprieveError(
            f"{session.quoted_title} was deleted before it could be archived. “reprieve lost” "
            "shows what is left of it, and “reprieve import” may find it in an old backup."
        )
    return session


def ids_of(workspace: Workspace, files: Sequence[LiveFile]) -> set[str]:
    """The ids of the sessions that these files belong to, or are the only evidence of."""
    classified = _classify(workspace, files, reads_all=False)
    return {id for _, id in classified.sessions}


def archived(workspace: Workspace) -> Classification:
    """All archived files by session. A file is read only if its path does not name its session."""
    versions = [] if read_ledgers(workspace) else workspace.ledger_index.versions()
    return Classification(Summariser(workspace, everything=True), versions, reads_all=False)


def link_new(workspace: Workspace, depth: Depth = Depth.SESSIONS) -> set[str]:
    """Note which sessions the new or grown versions speak of. Returns those with new links."""
    summariser, links = Summariser(workspace), workspace.ledger_index.links
    found, depths, to_read = {}, {}, {}
    for version in links.unlinked(depth):
        client = client_of(version.source)
        role = client.layout.role(version.path) if client else None
        says_more = role is not None and (role.role is Role.TRANSCRIPT or role.has_summary)
        if client and role and (not role.session or (says_more and depth is Depth.TITLES)):
            to_read[version] = client, role
        else:
            found[version] = _links(client, role, Summary()) if client and role else []
            depths[version] = Depth.SESSIONS if says_more else Depth.TITLES
    summaries = summariser.of_versions(list(to_read))
    for version, (client, role) in to_read.items():
        found[version] = _links(client, role, summaries[version.file])
        if summariser.is_whole(version):
            depths[version] = Depth.TITLES
    return links.replace(found, depths) if found else set()


def _links(client: Client, role: FileRole, summary: Summary) -> list[Link]:
    subjects = {
        role.name: Link(role.name, client.name),
        summary.parent: Link(summary.parent, client.name),
    }
    for mention in summary.mentions:
        is_session = bool(mention.prompts or mention.is_evidence)
        subjects[mention.subject] = Link(
            mention.subject, client.name, is_session, mention.title, mention.project
        )
    if role.role is not Role.HISTORY_FILE:
        id = role.session or summary.session
        subjects[id] = Link(id, client.name, True, summary.title, summary.project)
    return [link for subject, link in subjects.items() if subject]


def _load(
    workspace: Workspace, *, ids: Collection[str] = (), starts: Sequence[str] = ()
) -> list[Session]:
    """The sessions with these ids, and those whose id has one of the starts, in lower case."""
    is_missing = bool(read_ledgers(workspace))
    link_new(workspace)
    wanted = set(ids).union(*map(workspace.ledger_index.links.starting_with, starts))
    scan = _scan_unarchived(workspace, wanted.__contains__)
    unarchived = scan.every_file()
    if starts and unarchived:
        classified = _classify(workspace, unarchived, reads_all=False)
        live = {id for _, id in [*classified.sessions, *classified.history.sessions()]}
        wanted.update(id for id in live if id.lower().startswith(tuple(starts)))
    inventory = Inventory.of_some(workspace, scan, wanted, unarchived, is_missing)
    sessions, lost = inventory.assemble({}, recent_prompts(scan))
    return sessions + lost


def _scan_unarchived(workspace: Workspace, is_wanted: Callable[[str], bool]) -> Scan:
    """Archived files are not looked at, and other sessions' folders are not entered."""
    links, sources = workspace.ledger_index.links, find_sources(workspace)
    others = {id for id in links.session_ids() if not is_wanted(id)}

    def skip(source: ClientFolder) -> Callable[[str], bool]:
        known = links.paths(s.name for s in sources if s.client is source.client)
        return lambda path: path in known or path.rpartition("/")[2] in others

    return Scan(workspace, skip)


def _classify(
    workspace: Workspace, files: Iterable[LiveFile], *, reads_all: bool = True
) -> Classification:
    newest = workspace.ledger_index.newest
    live = [Live(file.source, file.found, file, newest(*file.key), False) for file in files]
    return Classification(Summariser(workspace), (), live, reads_all=reads_all)


def _split(given: str) -> tuple[str, str]:
    """The client's name, if one is given, and the start of the id."""
    client, colon, start = given.strip().lower().partition(":")
    return (client, start) if colon and client in CLIENTS else ("", given.strip().lower())
