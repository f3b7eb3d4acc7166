"""A command for the user's shell, and how to write it down safely."""

import re
import sys
from dataclasses import dataclass

_PLAIN = re.compile(r"[\w./-]+", re.ASCII)
# Pasted as they are, these would act as keys: Ctrl+U wipes the line with its opening quote.
_KEYSTROKE = re.compile(r"[\x01-\x09\x0b-\x1f\x7f]")
# PowerShell takes other bare words for numbers (1e3, 0x10, 5kb) or splits them (-a.b).
_PLAIN_IN_POWERSHELL = re.compile(r"-{0,2}[A-Za-z][\w-]*", re.ASCII)
# PowerShell ends a quoted string at a curly quote too.
_POWERSHELL_QUOTE = re.compile("['\u2018\u2019\u201a\u201b]")


@dataclass(frozen=True)
class Command:
    """A program with its arguments, the folder to run it in, and variables to set for it."""

    argv: tuple[str, ...]
    folder: str | None = None
    env: tuple[tuple[str, str], ...] = ()
    first: tuple[str, ...] = ()
    """A program with its arguments, to run before `argv`. If it fails, `argv` still runs."""

    def text(self, platform: str = sys.platform) -> str:
        """A line to paste: into PowerShell on Windows, elsewhere into sh, bash, zsh or fish.

        The program does not run if the folder cannot be entered.
        """
        if self.first:
            steps = Command(self.first, env=self.env), Command(self.argv, self.folder, self.env)
            return "; ".join(step.text(platform) for step in steps)
        return self._for_powershell() if platform == "win32" else self._for_posix()

    def _for_posix(self) -> str:
        variables = [f"{name}={quote_posix(value)}" for name, value in self.env]
        run = " ".join([*variables, *map(quote_posix, self.argv)])
        if self.folder is None:
            return run
        # A leading dash would be read as an option.
        folder = f"./{self.folder}" if self.folder.startswith("-") else self.folder
        return f"cd {quote_posix(folder)} && {run}"

    def _for_powershell(self) -> str:
        words = [w if _PLAIN_IN_POWERSHELL.fullmatch(w) else quote_powershell(w) for w in self.argv]
        program, *_ = self.argv
        if not _PLAIN_IN_POWERSHELL.fullmatch(program):  # Quoted, it would only be text.
            words.insert(0, "&")
        variables = [f"$env:{name} = {quote_powershell(value)}" for name, value in self.env]
        run = "; ".join([*variables, " ".join(words)])
        if self.folder is None:
            return run
        # The PowerShell that comes with Windows has no &&.
        return f"cd -LiteralPath {quote_powershell(self.folder)}; if ($?) {{ {run} }}"


def quote_posix(word: str) -> str:
    """Unlike `shlex.quote`, right in fish too, where a backslash escapes within single quotes."""
    if _PLAIN.fullmatch(word):
        return word
    word = re.sub(r"['\\]", r"'\\\g<0>'", word)
    return (
        "'" + _KEYSTROKE.sub(lambda key: f"'\"$(printf '\\{ord(key.group()):03o}')\"'", word) + "'"
    )


def quote_powershell(word: str) -> str:
    return "'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
