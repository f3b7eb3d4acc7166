from tests.archive.handling import one_pass


def test_a_deleted_session_comes_back(start, new_session):
    new_session().say("Here")
    session = new_session().say("Gone")
    one_pass()
    session.path.unlink()
    user = start()
    user.open("Gone")
    user.until(session.path.exists)
