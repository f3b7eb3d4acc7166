"""The interface of the first release, as `tests/data/released.toml` records it."""

import tomllib
from pathlib import Path

RELEASED = tomllib.loads((Path(__file__).parents[1] / "data" / "released.toml").read_text("utf-8"))
