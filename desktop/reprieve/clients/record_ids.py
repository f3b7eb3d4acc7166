"""The ids of the records that a copy is written as."""

import uuid


class RecordIds:
    """A record keeps the id of its original, by which stars name it, but no two share one."""

    def __init__(self) -> None:
        self._taken = {""}

    def take(self, wanted: str) -> str:
        """That id, or a new one if it is empty or taken."""
        self._taken.add(id := str(uuid.uuid4()) if wanted in self._taken else wanted)
        return id
