"""What the tray does, a step at a time and with no screen."""

import time

from reprieve.monitor import notifications
from reprieve.monitor.health import assess
from reprieve.sessions.survey import survey
from reprieve.workspace import perform


def notify():
    """What the tray would announce after a pass. It counts as delivered."""

    def action(workspace):
        health = assess(workspace, survey(workspace))
        notice = notifications.next_notice(workspace, health, survey(workspace))
        if notice:
            notifications.delivered(workspace, notice, time.time())
        return notice and (notice.reason.kind, len(notice.reason.sessions))

    return perform(action)
