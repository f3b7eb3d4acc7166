"""Finding some sessions without surveying all of them. They come without their deadlines."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PurePosixPath

from reprieve import advice, words
from reprieve.capture.scan import Scan
from reprieve.capture.sources import ClientFolder, LiveFile, client_of, find_sources
from reprieve.catalog.links import Depth, Link, Links
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.clients.types import FileRole, Role, Summary
from reprieve.errors import ReprieveError
from reprieve.sessions import clues
from reprieve.sessions.assemble import UNSAVED_AFTER
from reprieve.sessions.classify import Classification, Live, SessionFiles
from reprieve.sessions.history_files import HistoryFiles
from reprieve.sessions.inventory import Inventory, read_ledgers, recent_prompts
from reprieve.sessions.session import MarkName, Session, SessionKey, latest_first
from reprieve.sessions.summaries import Summariser
from reprieve.system.paths import to_text
from reprieve.system.walk import Stamp
from reprieve.workspace import Workspace

_MOST_NAMED = 5


def find(workspace: Workspace, given: str) -> Session:
    """The session with this id, or the only one whose id starts so. `client:` may come first."""
    return unless_lost(find_readable(workspace, given))


def find_readable(workspace: Workspace, given: str) -> Session:
    """As `find`, but it may be a lost one."""
    return choose(_load(workspace, names=[given]) if _split(given)[1] else [], given)


def load(workspace: Workspace, keys: Iterable[SessionKey]) -> list[Session]:
    """These sessions as they are now, lost ones too, the latest first."""
    wanted = set(keys)
    found = _load(workspace, ids={key.id for key in wanted}) if wanted else []
    return sorted((session for session in found if session.key in wanted), key=latest_first)


def load_archived(workspace: Workspace, keys: Collection[SessionKey]) -> list[Session]:
    """As `load`, but quicker: it looks for live files only where the archive has some."""
    if not keys:
        return []
    is_missing, ids = bool(read_ledgers(workspace)), {key.id for key in keys}
    link_new(workspace)
    paths = (PurePosixPath(version.path) for version in workspace.ledger_index.links.versions(ids))
    folders = {str(folder) for path in paths for folder in path.parents}
    scan = Scan(workspace, lambda source: lambda path: to_text(path) not in folders)
    sessions, lost = Inventory.of_some(workspace, scan, ids, (), is_missing).assemble({}, {})
    return sorted((s for s in sessions + lost if s.key in keys), key=latest_first)


def reload(workspace: Workspace, session: Session) -> Session:
    return unless_lost(choose(load(workspace, [session.key]), str(session.key)))


def marked(workspace: Workspace, is_wanted: Callable[[str], bool]) -> list[Session]:
    """The sessions that have a mark of such a name."""
    read_ledgers(workspace)
    marks = workspace.ledger_index.marks().items()
    keys = (key for key, named in marks if any(v and is_wanted(name) for name, v in named.items()))
    return load(workspace, map(SessionKey._make, keys))


def titles(workspace: Workspace, word: str = "") -> list[tuple[tuple[str, str], str]]:
    """Titles that archived sessions have or had, by client and id.

    Most of those that lack the word, in any letter case, are left out.
    """
    found, marks = linked(workspace).titles(word), workspace.ledger_index.marks().items()
    return found + [(key, str(named.get(MarkName.TITLE) or "")) for key, named in marks]


def headings(workspace: Workspace, word: str) -> list[tuple[SessionKey, str]]:
    """The `titles`, each with its session's labels, to tell which to load."""
    titled, marks, found = titles(workspace, word), workspace.ledger_index.marks(), []
    for key, title in titled:
        labels = marks[key].get(MarkName.LABELS) if key in marks else None
        parts = [title, *labels] if isinstance(labels, list) else [title]
        found.append((SessionKey(*key), " · ".join(map(str, parts))))
    return found


def projects(workspace: Workspace) -> set[str]:
    """The projects of the archived sessions."""
    found, marks = linked(workspace).projects(), workspace.ledger_index.marks().values()
    return found | {str(named[MarkName.PROJECT]) for named in marks if named.get(MarkName.PROJECT)}


def unarchived(workspace: Workspace) -> list[Session]:
    """The sessions whose transcripts have bytes that the archive lacks."""
    is_missing = bool(read_ledgers(workspace))
    link_new(workspace)
    stamps, known = workspace.live_files.stamps(), workspace.ledger_index.links.session_ids()

    def skip(source: ClientFolder) -> Callable[[str], bool]:
        def is_unchanged(path: str) -> bool:
            if not (stamp := stamps.get((source.name, path))):
                return path.rpartition("/")[2] in known
            try:
                return Stamp.of(os.stat(f"{source.root}/{path}")).text == stamp
            except OSError:
                return False

        return is_unchanged

    scan = Scan(workspace, skip)
    ids = ids_of(workspace, changed := scan.files)
    sessions, _ = Inventory.of_some(workspace, scan, ids, changed, is_missing).assemble({}, {})
    return [session for session in sessions if not session.archived]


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
            hint = (
                "Put its client before the id, as there." if is_shared else "Give more of the id."
            )
            raise ReprieveError(
                f"“{words.one_line(given)}” fits {len(names)} sessions ({listed}). {hint}"
            )
    raise ReprieveError(f"No session's id starts with “{words.one_line(given)}”. {advice.LIST}")


def unless_lost(session: Session) -> Session:
    if session.is_lost:
        raise ReprieveError(
            f"{session.quoted_title} was deleted before it could be archived. {advice.LOST}"
        )
    return session


def ids_of(workspace: Workspace, files: Sequence[LiveFile]) -> set[str]:
    """The ids of the sessions that these files belong to, or are the only evidence of."""
    classified = _classify(workspace, files, reads_all=False)
    return {id for _, id in classified.sessions}


def ids_fitting(
    workspace: Workspace, names: Iterable[str], unarchived: Sequence[LiveFile]
) -> set[str]:
    """The ids among which `choose` has to look for these, in the archive and in those files."""
    starts = tuple(start for _, start in map(_split, names) if start)
    ids = set[str]().union(*map(workspace.ledger_index.links.starting_with, starts))
    if starts and unarchived:
        classified = _classify(workspace, unarchived, reads_all=False)
        live = {id for _, id in [*classified.sessions, *classified.history.sessions()]}
        ids.update(id for id in live if id.lower().startswith(starts))
    return ids


def archived(workspace: Workspace) -> Classification:
    """All archived files by session. A file is read only if its path does not name its session."""
    versions = [] if read_ledgers(workspace) else workspace.ledger_index.versions()
    return Classification(Summariser(workspace, everything=True), versions, reads_all=False)


def archived_of(workspace: Workspace, is_wanted: Callable[[str, str], bool]) -> list[SessionFiles]:
    """As `archived`, but only of the sessions whose client and id are wanted."""
    if read_ledgers(workspace):
        return []
    link_new(workspace)
    links = workspace.ledger_index.links
    versions = links.versions(id for client, id in links.sessions() if is_wanted(client, id))
    found = Classification(Summariser(workspace), versions, reads_all=False).sessions
    return [files for key, files in found.items() if is_wanted(*key)]


def link_new(workspace: Workspace, depth: Depth = Depth.SESSIONS) -> set[str]:
    """Note which sessions the new or grown versions speak of. Returns those with new links."""
    summariser, links = Summariser(workspace), workspace.ledger_index.links
    found, depths, to_read, given = {}, {}, {}, {}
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
        if role.role is Role.TRANSCRIPT:
            given[version] = clues.given_by(client, summaries[version.file])
        if summariser.is_whole(version):
            depths[version] = Depth.TITLES
    return links.replace(found, depths, given) if found else set()


def linked(workspace: Workspace) -> Links:
    """The links, with the titles and clues of everything that is archived."""
    read_ledgers(workspace)
    link_new(workspace, Depth.TITLES)
    return workspace.ledger_index.links


def _links(client: Client, role: FileRole, summary: Summary) -> list[Link]:
    subjects = {
        role.name: Link(role.name, client.name),
        summary.parent: Link(summary.parent, client.name),
    }
    for mention in summary.mentions.values():
        is_session = bool(mention.prompts or mention.is_evidence)
        subjects[mention.subject] = Link(
            mention.subject, client.name, is_session, mention.title, mention.project
        )
    if role.role is not Role.HISTORY_FILE:
        id = role.session or summary.session
        subjects[id] = Link(id, client.name, True, summary.title, summary.project)
    return [link for subject, link in subjects.items() if subject]


def _load(
    workspace: Workspace, *, ids: Collection[str] = (), names: Sequence[str] = ()
) -> list[Session]:
    """The sessions with these ids, and those that one of the names may fit."""
    is_missing = bool(read_ledgers(workspace))
    link_new(workspace)
    scan = _scan_unarchived(workspace, {*ids, *ids_fitting(workspace, names, ())})
    unarchived = scan.every_file()
    wanted = {*ids, *ids_fitting(workspace, names, unarchived)}
    inventory = Inventory.of_some(workspace, scan, wanted, unarchived, is_missing)
    sessions, lost = inventory.assemble({}, {})
    if any(_was_prompted_later(session, inventory.classified.history) for session in sessions):
        sessions, lost = inventory.assemble({}, recent_prompts(scan))
    return sessions + lost


def _was_prompted_later(session: Session, history: HistoryFiles) -> bool:
    typed = (found.mention.time or 0 for found in history.of(session.client.name, session.id))
    return max(typed, default=0) > (session.summary.last_activity or 0) + UNSAVED_AFTER


def _scan_unarchived(workspace: Workspace, wanted: set[str]) -> Scan:
    """Archived files are not looked at, and other sessions' folders are not entered."""
    links, sources = workspace.ledger_index.links, find_sources(workspace)
    others = links.session_ids() - wanted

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
