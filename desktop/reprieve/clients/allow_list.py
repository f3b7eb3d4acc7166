"""Which of the files under a client's folder may be read."""

import fnmatch
import re


class AllowList:
    """Each pattern names files, or folders with all that is in them. `*` stops at a slash."""

    def __init__(self, *patterns: str) -> None:
        split = [pattern.split("/") for pattern in patterns]
        self.tops = list(dict.fromkeys(parts[0] for parts in split))
        self._whole = {parts[0] for parts in split if len(parts) == 1}
        self._patterns = [[re.compile(fnmatch.translate(p)) for p in parts] for parts in split]

    def leads_on(self, path: str) -> bool:
        """Whether it is allowed, or is a folder on the way to something that is."""
        return self._fits(path, in_full=False)

    def holds(self, path: str) -> bool:
        return self._fits(path, in_full=True)

    def _fits(self, path: str, *, in_full: bool) -> bool:
        parts = path.split("/")
        return parts[0] in self._whole or any(
            len(parts) >= len(pattern) * in_full and all(map(re.Pattern.match, pattern, parts))
            for pattern in self._patterns
        )
