from reprieve import api
from reprieve.conversation.model import Entry, Kind, Origin
from tests.archive.handling import one_pass
from tests.support.damage import spoil


def available():
    found = api.perform(api.survey)
    return api.available(found.sessions, found)


def test_nothing_applies_to_an_empty_selection():
    assert not any(api.available([], None))


def test_a_deleted_session_is_restored_and_not_rescued(new_session):
    session = new_session().say("Hello").aged(28)
    one_pass()
    assert available().needs_rescue
    assert not available().needs_restore
    session.path.unlink()
    assert available().needs_restore
    assert not available().can_rescue


def test_one_of_rescue_and_keep_fits_at_a_time(new_session, reprieve):
    def fitting():
        now = available()
        offers = {"rescue": now.needs_rescue, "keep": now.suits_keep}
        return {name for name, fits in offers.items() if fits}

    session = new_session().say("Hello")
    assert fitting() == {"keep"}
    session.aged(28)
    assert fitting() == {"rescue"}
    api.perform(lambda workspace: api.leave_to_archive(workspace, api.survey(workspace).sessions))
    assert fitting() == {"keep"}
    assert not available().can_leave_to_archive
    reprieve("keep", session.id)
    assert available().is_kept


def test_repair_is_for_one_session_at_a_time(new_session):
    spoil(new_session().say("One").say("Two"), 1, "torn")
    assert available().needs_repair
    new_session().say("Another")
    assert not available().needs_repair


def test_a_star_on_either_record_of_a_reply_counts():
    reply = Entry("", Kind.ASSISTANT, "", origins=(Origin(0, 1, "event"), Origin(1, 1, "item")))
    assert api.starrable(reply) == ["event", "item"]
    assert api.starrable(reply._replace(kind=Kind.TOOL)) == ["event"]
    assert api.starrable(reply._replace(kind=Kind.NOTICE)) == []
