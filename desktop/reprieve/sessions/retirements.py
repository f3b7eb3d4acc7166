"""When the models that wrote sessions retire. A model that is not listed has no known date."""

import functools
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import NamedTuple

from reprieve.sessions.describe import model_name
from reprieve.sessions.session import Session
from reprieve.workspace.settings import Settings

NOTICE_DAYS = 30


class Retirement(NamedTuple):
    model: str
    day: date

    def days_left(self, now: float) -> int:
        return (self.day - datetime.fromtimestamp(now, UTC).astimezone().date()).days

    def text(self, now: float) -> str:
        name, day = model_name(self.model), f"{self.day.day} {self.day:%b %Y}"
        if self.days_left(now) > 0:
            return f"{name} retires on {day}."
        return f"{name} retired on {day}, so resuming will use another model."


def retirement(session: Session, settings: Settings) -> Retirement | None:
    """Of the model that wrote last."""
    return of_model(session.model, settings)


def of_model(model: str, settings: Settings) -> Retirement | None:
    day = settings.retirements.get(model) or _known().get(model)
    return Retirement(model, day) if day else None


def to_pin(session: Session, settings: Settings, now: float) -> str:
    """The session's own model, while it lasts and its client can be told to use it."""
    retiring, restorer = retirement(session, settings), session.client.restorer
    is_retired = retiring and retiring.days_left(now) <= 0
    return session.model if restorer and restorer.takes_model and not is_retired else ""


def authorship(session: Session, settings: Settings, now: float) -> str:
    names = ", ".join(dict.fromkeys(map(model_name, session.summary.models)))
    retiring = retirement(session, settings)
    return f"Written by {names}. {retiring.text(now) if retiring else ''}".strip() if names else ""


@functools.cache
def _known() -> Mapping[str, date]:
    import tomllib
    from importlib.resources import files

    return tomllib.loads((files("reprieve_resources") / "retirements.toml").read_text("utf-8"))
