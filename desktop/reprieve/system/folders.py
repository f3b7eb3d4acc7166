"""Where Reprieve keeps its own things."""

import os
from pathlib import Path
from typing import NamedTuple


class Folders(NamedTuple):
    data: Path
    cache: Path
    settings: Path

    @property
    def archive(self) -> Path:
        """Where the archive is unless the settings name another place."""
        return self.data / "archive"

    @property
    def state(self) -> Path:
        return self.data / "state"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def extracts(self) -> Path:
        """Where the sessions of clients' databases are written out."""
        return self.cache / "extracts"

    @property
    def log(self) -> Path:
        return self.state / "reprieve.log"


def find_folders() -> Folders:
    if chosen := os.environ.get("REPRIEVE_HOME"):
        home = Path(chosen).expanduser().absolute()
        return Folders(home, home / "cache", home / "settings.toml")

    from platformdirs import PlatformDirs

    usual = PlatformDirs("reprieve", appauthor=False)
    return Folders(
        usual.user_data_path, usual.user_cache_path, usual.user_config_path / "settings.toml"
    )
