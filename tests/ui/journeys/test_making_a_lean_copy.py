from tests.support.resuming import spoken
from tests.support.sessions import long_talk


def test_a_preset_is_chosen_and_the_copy_is_selected(start, new_session):
    session = long_talk(new_session())
    user = start()
    user.choose("Prompt 0")
    user.menu("Session", "Lean copy")
    user.sees("of 1,000 messages, from ")
    user.press("Every message")
    user.sees("Keeps all 1,000 messages.")
    user.sees("more context than the original")
    user.press("Make the copy")

    def selected():
        return [chosen.id for chosen in user.window.commands.sessions if chosen.id != session.id]

    (id,) = user.until(selected)
    assert len(spoken(session.path.with_stem(id))) == 1000
