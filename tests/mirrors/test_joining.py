"""A computer that joins a mirror with a half or missing bundle is not safe."""

import pytest


@pytest.mark.parametrize("position", [0, 1, 2], ids=["first", "middle", "last"])
@pytest.mark.parametrize("harm", ["half", "missing"])
def test_it_is_not_safe_until_the_bundle_has_come(harm, position, machine, drive):
    origin = machine(drive)
    sessions = [origin.session_in() for _ in range(3)]
    for session in sessions:
        session.say("Hello")
        origin.sync()
    bundle = sorted(drive.glob("*/*.age"))[position]
    whole = bundle.read_bytes()
    if harm == "half":
        bundle.write_bytes(whole[: len(whole) // 2])
    else:
        bundle.unlink()

    new = machine(drive)
    new.sync(status=1)
    assert new.state() != "safe"
    assert "all is sound" not in new("verify", "--repair", status=1).stdout
    assert new.state() != "safe"

    bundle.write_bytes(whole)
    new.sync()
    new("verify")
    assert new.state() == "safe"
    assert [new.cat(s.id) for s in sessions] == [s.path.read_bytes() for s in sessions]


def test_a_machine_of_which_only_the_folder_has_come_is_missed(machine, drive):
    origin = machine(drive)
    origin.session_in().say("Hello")
    origin.sync()
    for file in drive.glob("*/*"):
        file.unlink()
    new = machine(drive)
    assert "in no bundle" in new.sync(status=1)["problems"][0]
    assert new.state() != "safe"
