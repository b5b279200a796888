import pytest

from benchmarks.alerts.kills import run_kills


@pytest.mark.slow
def test_no_alert_is_lost_or_doubled_by_a_few_kills(tmp_path):
    outcome = run_kills(tmp_path, times=3, seed=1)
    assert outcome.is_sound, outcome
