"""Adding a mirror, or joining one that another machine began, and forgetting one."""

import contextlib
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.sync.connection import connect
from reprieve.actions.sync.location import MirrorLocation, locate
from reprieve.errors import DamageError, ReprieveError
from reprieve.mirrors import backend, keys
from reprieve.mirrors.bundles import Bundle, Unpacked
from reprieve.mirrors.git import Repository
from reprieve.mirrors.git_program import check_address
from reprieve.mirrors.keys import Key
from reprieve.system import disk, secrets
from reprieve.system.paths import containing, full_path, shown
from reprieve.workspace import Workspace, settings
from reprieve.workspace.settings import Mirror
from reprieve.workspace.state import MirrorRecord

KEY_ADVICE = (
    "Keep this recovery key somewhere other than this computer, such as a password manager. "
    "If you lose both this computer and the key, nobody can read the mirror."
)
_TRIED = 3
_NAME = re.compile(r"\w[\w .-]{0,39}")


class Request(NamedTuple):
    name: str
    target: str
    git: bool = False
    encrypt: bool = True
    key_file: str = ""
    recovery_key: str = ""
    token: str = ""
    leave_out: Sequence[str] = ()


class Added(NamedTuple):
    mirror: Mirror
    location: MirrorLocation
    new_key: Key | None
    """A key that was made just now, which the user has yet to save."""
    can_import: bool
    """Whether its repository has other content, which may be a home-made archive."""


def find(workspace: Workspace, name: str) -> Mirror:
    for mirror in workspace.settings.mirrors.values():
        if mirror.name.casefold() == name.strip().casefold():
            return mirror
    hint = next(iter(workspace.settings.problems), advice.LIST_MIRRORS)
    raise ReprieveError(f"There is no mirror “{words.one_line(name)}”. {hint}")


def add(workspace: Workspace, request: Request) -> Added:
    """Begin or join a mirror, and put it in the settings. Nothing of the archive is sent yet."""
    location = locate(workspace, request.target, git=request.git)
    mirror, token = _mirror(workspace, request, location.target), request.token.strip()
    if not mirror.git and not os.path.isdir(mirror.target):
        disk.make_folder(Path(mirror.target))
    with connect(workspace, mirror, token) as there:
        names = there.names()
        can_import = isinstance(there, Repository) and there.has_other_branches()
        fingerprint = backend.fingerprint_at(there, names)
        bundles = backend.bundles_in(names)
        if fingerprint is None and not bundles and set(names) - {"README.txt", "KEY", "FORMAT"}:
            raise ReprieveError(f"{shown(mirror.target)} holds other things. Name an empty folder.")
        key, is_new = _key(request, mirror, fingerprint) if request.encrypt else (None, False)
        wanted = keys.fingerprint(key.public if key else "")
        if fingerprint != wanted and (fingerprint or not _opens(there, bundles, key)):
            raise ReprieveError(
                "That is not the key of this mirror, so nothing was sent. Give its recovery key."
                if key
                else "That mirror is encrypted. Add it with its recovery key."
            )
        if key:
            _keep(key, mirror)
        if token:
            secrets.remember(mirror.target, token)
        if fingerprint is None:
            backend.begin(there, set(names) - {"KEY"}, wanted)
    mirror = mirror._replace(public_key=key.public if key else "")
    fields = {
        field: value for field, value in mirror._asdict().items() if value and field != "name"
    }
    settings.change(workspace.folders.settings, mirror.name, fields, table="mirrors")
    record = MirrorRecord(
        added=time.time(),
        is_ahead=bool(backend.sent_to(names)),
        same_disk={workspace.archive_name: location.is_on_same_disk},
    )
    workspace.state.mirror(mirror.target).set(record)
    return Added(mirror, location, key if is_new else None, can_import)


def remove(workspace: Workspace, name: str) -> Mirror:
    """Forget a mirror's address. Its key stays, since that may be the last copy."""
    mirror = find(workspace, name)
    settings.change(workspace.folders.settings, mirror.name, None, table="mirrors")
    return mirror


def _mirror(workspace: Workspace, request: Request, target: str) -> Mirror:
    name, known = request.name.strip(), workspace.settings.mirrors
    if workspace.settings.problems:
        raise ReprieveError(workspace.settings.problems[0])
    if not _NAME.fullmatch(name):
        raise ReprieveError("Give the mirror a name of up to 40 letters, digits and dashes.")
    if request.git:
        check_address(target, with_token=bool(request.token))
    elif request.token:
        raise ReprieveError(f"That is for a git mirror. {advice.ADD_AS_GIT}")
    if taken := [
        m for m in known.values() if name.casefold() == m.name.casefold() or target == m.target
    ]:
        raise ReprieveError(f"There is already a mirror “{taken[0].name}”, at {taken[0].target}.")
    key_file = full_path(request.key_file) if request.key_file else ""
    if key_file and containing(key_file, [target, full_path(request.target.strip())]):
        raise ReprieveError("A key beside the mirror would protect nothing. Keep it elsewhere.")
    left_out = list(map(full_path, request.leave_out))
    return Mirror(name, target, request.git, "", key_file, bool(request.token), left_out)


def _key(request: Request, mirror: Mirror, fingerprint: str | None) -> tuple[Key, bool]:
    if fingerprint == keys.fingerprint(""):
        raise ReprieveError(
            "That mirror is not encrypted. To use it so, add it without encryption."
        )
    if mirror.key_file and os.path.lexists(mirror.key_file):
        return Key.read(Path(mirror.key_file)), False
    if request.recovery_key:
        return Key(request.recovery_key), False
    if fingerprint is None:
        return Key(), True
    if not mirror.key_file and (secret := secrets.recall(fingerprint)):
        return Key(secret), False
    raise ReprieveError("There is already an encrypted mirror there. Give its recovery key.")


def _opens(there: backend.Backend, bundles: Sequence[Bundle], key: Key | None) -> bool:
    """Whether the key opens the bundles of a mirror that has lost its KEY or FORMAT file."""
    for content in there.read([bundle.name for bundle in bundles[:_TRIED]]):
        with contextlib.suppress(DamageError):
            Unpacked(key.decrypt(content) if key else content)
            return True
    return not bundles


def _keep(key: Key, mirror: Mirror) -> None:
    if not mirror.key_file:
        secrets.remember(keys.fingerprint(key.public), key.secret)
    elif not os.path.lexists(mirror.key_file):
        key.write(Path(mirror.key_file))
