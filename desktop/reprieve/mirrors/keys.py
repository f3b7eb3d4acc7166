"""Encryption, in the age format. Sending needs only the public half of a key."""

import hashlib
import re
from pathlib import Path

import pyrage

from reprieve.errors import DamageError, ReprieveError, explain
from reprieve.system import disk
from reprieve.system.paths import shown

_SECRET = re.compile(r"AGE-SECRET-KEY-1[0-9A-Z]+", re.IGNORECASE)
_LONGEST_FILE = 2**16


class Key:
    def __init__(self, text: str | None = None) -> None:
        """The key in this text, or a new one."""
        try:
            found = _SECRET.search(text or "")
            self._identity = (
                pyrage.x25519.Identity.generate()
                if text is None
                else pyrage.x25519.Identity.from_str(found[0].upper() if found else "")
            )
        except pyrage.IdentityError:
            raise ReprieveError(
                "That is no recovery key. One starts with AGE-SECRET-KEY-1 and has 74 characters. "
                "Check it for a typing mistake."
            ) from None
        self.secret, self.public = str(self._identity), str(self._identity.to_public())

    @classmethod
    def read(cls, file: Path) -> "Key":
        try:
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                return cls(stream.read(_LONGEST_FILE))
        except OSError as error:
            raise ReprieveError(
                f"The key file {shown(file)} cannot be read: {explain(error)}."
            ) from error
        except ReprieveError as error:
            raise ReprieveError(f"{shown(file)} holds no key as UTF-8 text. {error}") from None

    def write(self, file: Path) -> None:
        """Save the key as `age-keygen` would, and never over another file."""
        try:
            disk.create_file(file, [f"# public key: {self.public}\n{self.secret}\n".encode()])
        except OSError as error:
            raise ReprieveError(f"{shown(file)} could not be written: {explain(error)}.") from error

    def decrypt(self, content: bytes) -> bytes:
        try:
            return bytes(pyrage.decrypt(content, [self._identity]))
        except (pyrage.DecryptError, OSError) as error:
            raise DamageError("this key does not open it") from error


def encrypt(content: bytes, public: str) -> bytes:
    return bytes(pyrage.encrypt(content, [pyrage.x25519.Recipient.from_str(public)]))


def fingerprint(public: str) -> str:
    """Names a key. With only this, a host cannot make a bundle that passes for ours."""
    return hashlib.sha256(public.encode()).hexdigest() if public else "none"
