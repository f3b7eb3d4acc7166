"""Whether all is well, asked once and from outside the tray. It archives nothing."""

from pathlib import Path
from typing import NamedTuple

from reprieve.actions.suggestions import Suggestion, suggestions
from reprieve.capture.scan import Scan
from reprieve.capture.sources import ClientFolder, worth_listing
from reprieve.monitor.health import Health, assess
from reprieve.sessions.survey import Survey, survey
from reprieve.workspace import Workspace


class Status(NamedTuple):
    health: Health
    survey: Survey
    sources: list[ClientFolder]
    archive: Path
    suggestions: list[Suggestion]


def status(workspace: Workspace) -> Status:
    tray_running, scan = workspace.is_tray_running(), Scan(workspace)
    found = survey(workspace, scan, tray_running=tray_running)
    health = assess(workspace, found, tray_running=tray_running)
    sources = worth_listing(workspace, scan.trees)
    return Status(health, found, sources, workspace.archive.root, suggestions(workspace))
