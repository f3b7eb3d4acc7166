"""Adding a secret to a plan: its places in the archive and in the clients' files."""

from pathlib import Path

from reprieve import words
from reprieve.actions.erase import live
from reprieve.actions.erase.plan import ErasePlan
from reprieve.actions.erase.secret import Secret
from reprieve.actions.erase.typed import content_of, typed_lists
from reprieve.capture.changes import is_matched
from reprieve.capture.sources import LiveFile, is_memory
from reprieve.capture.throttle import Throttle
from reprieve.errors import DamageError, explain


def add_secret(plan: ErasePlan, secret: Secret) -> None:
    workspace, extent = plan.workspace, plan.extent
    extent.add_text([secret], secret.search, extent.versions)
    found = {(version.source, version.path) for version in (*extent.spans, *extent.packed)}
    found |= {(version.source, version.path) for version in extent.unread}
    newest, matches = (
        workspace.ledger_index.newest_of(extent.versions),
        workspace.live_files.matches(),
    )
    # What was archived since an earlier erase of it has filler, where the live file may not.
    earlier = workspace.erasures().fingerprints
    is_known = any(any(f.find(text.encode())) for f in earlier for text in secret.texts)
    for file in plan.live_files:
        key = plan.scan.as_captured(file).key
        is_archived = is_matched(file, newest.get(key), matches.get(key))
        if (is_known or key in found or not is_archived) and _holds(plan, secret, file):
            is_ours = live.is_clients_own(file) and not is_memory(*file.key)
            changed = plan.in_databases if live.is_extract(file) else plan.to_change
            (changed if is_ours else plan.to_edit).append(file)
    lists = (file for file in typed_lists(workspace) if any(secret.find(content_of(file))))
    plan.typed = {file: set() for file in lists} | plan.typed
    _warn_of_databases(plan, is_known)
    plan.warn_of_remains(plan.changed)
    held = (Path(file.found.location) for file in Throttle(workspace).held())
    own = [*workspace.folders.backups.glob("*"), *held]
    plan.own_files = [file for file in own if any(secret.find(content_of(file)))]
    plan.secret = secret
    if unread := sorted({version.path for version in extent.unread}):
        plan.problems.append(
            f"Damaged parts of {words.listed(unread)} could not be searched. If a repair "
            "brings them back, the text is erased there too."
        )


def _warn_of_databases(plan: ErasePlan, was_erased_before: bool) -> None:
    keys = {file.key for file in plan.in_databases}
    for source, tree in plan.scan.trees.items():
        if not (source.client.database and tree.files):
            continue
        client = source.client.title
        if ids := [
            s.id for s in plan.known if any(f.source == source and f.key in keys for f in s.files)
        ]:
            plan.problems.append(
                f"The secret stays in {client}'s own database, which Reprieve cannot change "
                f"safely. It is in {', '.join(ids)}. After this erase, delete each in "
                f"{client} and restore it from Reprieve, which then has filler there."
            )
        elif was_erased_before:
            plan.problems.append(
                f"You erased this before. {client}'s own database is not searched for it "
                "again, and still has it in any session that you have not deleted there."
            )


def _holds(plan: ErasePlan, secret: Secret, file: LiveFile) -> bool:
    try:
        return bool(secret.search(live.read(file.found.location, file.found.path), file.found.path))
    except FileNotFoundError:
        return False
    except (OSError, DamageError) as error:
        plan.problems.append(f"{file.shown} could not be searched: {explain(error)}.")
        return False
