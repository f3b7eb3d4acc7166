"""Which of the files under a client's folder may be read."""

import contextlib
import fnmatch
import os
import re


class AllowList:
    """Each pattern names files, or folders with all that is in them. `*` stops at a slash."""

    def __init__(self, *patterns: str) -> None:
        split = [pattern.split("/") for pattern in patterns]
        self.tops = list(dict.fromkeys(parts[0] for parts in split))
        self._whole = {parts[0] for parts in split if len(parts) == 1}
        self._patterns = [[re.compile(fnmatch.translate(p)) for p in parts] for parts in split]

    def tops_in(self, root: str | os.PathLike[str]) -> list[str]:
        """The `tops`, each pattern among them replaced by the names that it fits in a folder."""
        tops = [top for top in self.tops if "*" not in top]
        if len(tops) < len(self.tops):
            with contextlib.suppress(OSError):
                tops += [n for n in os.listdir(root) if n not in tops and self.leads_on(n)]
        return tops

    def leads_on(self, path: str) -> bool:
        """Whether it is allowed, or is a folder on the way to something that is."""
        parts = path.split("/")
        return parts[0] in self._whole or any(_agree(each, parts) for each in self._patterns)

    def holds(self, path: str) -> bool:
        parts = path.split("/")
        return any(len(each) <= len(parts) and _agree(each, parts) for each in self._patterns)


def _agree(pattern: list[re.Pattern[str]], parts: list[str]) -> bool:
    """As far as the shorter of the two goes."""
    return all(map(re.Pattern.match, pattern, parts))
