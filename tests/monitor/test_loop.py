"""The tray's thread without the tray, so that each system's file events are tried."""

from reprieve.monitor.loop import Monitor
from reprieve.system.progress import unwatched
from tests.support.waiting import wait_for


def test_a_file_event_brings_a_pass_forward(new_session, reprieve):
    session, reports = new_session().say("One").aged(1), []

    def is_archived():
        return reprieve.session(session.id)["archived"]

    monitor = Monitor(reports.append, unwatched)
    monitor.start()
    try:
        # A second pass follows each new watch unasked. After that, the next is minutes away.
        wait_for(lambda: len(reports) > 1, "two passes")
        session = new_session("/projects/other").say("Two")
        wait_for(is_archived, "the pass after the change")
    finally:
        monitor.stop()
