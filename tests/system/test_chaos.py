from benchmarks.chaos.__main__ import sit
from benchmarks.chaos.blows import VICTIMS


def test_a_kill_of_every_process_and_command_loses_doubles_and_invents_nothing(tmp_path):
    sitting = sit(tmp_path, len(VICTIMS), seed=0)
    assert sitting["faults"] == []
    assert sitting["kills"].keys() == set(VICTIMS)
    assert min(sitting["checked"][kind] for kind in ("events", "alerts")) > 0
    assert sitting["checked"]["enrolments"] + sitting["checked"]["erasures"] > 0
