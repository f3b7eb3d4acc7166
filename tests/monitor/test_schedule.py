from reprieve.monitor.schedule import PERIOD, Schedule


def idle():
    schedule = Schedule(0)
    schedule.begin_pass(0)
    return schedule


def test_a_pass_comes_without_any_event():
    assert (Schedule(0).due, idle().due) == (0, PERIOD)


def test_a_busy_file_is_not_put_off_for_ever():
    schedule = idle()
    for second in range(1, 60):
        schedule.note_change("busy", second)
    assert schedule.due == 11


def test_a_busy_file_does_not_hold_up_a_quiet_one():
    schedule = idle()
    for path, second in (("busy", 1), ("quiet", 2), ("busy", 3)):
        schedule.note_change(path, second)
    assert schedule.due == 4
