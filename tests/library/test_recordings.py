import re
import subprocess
import sys
from pathlib import Path

import pytest

import depthid
from depthid.sources.recordings.native import RecordingWriter
from tests.support.figures import ADA, STRANGER, frames_of, nobody, save_recording, stand, walk
from tests.support.stand_in import make_stand_in


@pytest.fixture
def recogniser(tmp_path):
    return depthid.Recogniser(str(tmp_path / "data"), model=make_stand_in(tmp_path / "model").folder, provider="cpu")


@pytest.fixture
def record(tmp_path):
    def record(name, script):
        return depthid.open_recording(save_recording(tmp_path / f"{name}.npz", script), segmented=True, fps=15)

    return record


def test_enrol_then_identify(recogniser, record):
    later = record("later", stand(ADA, 1.2, at=(0.5, 3.2)))
    assert [track.person for track in recogniser.summarise(later)] == [None]

    enrolment = recogniser.enrol("Ada", record("ada", stand(ADA, 1.2)))
    assert (enrolment.person.name, enrolment.created) == ("Ada", True)
    assert "one_view" in [warning.code for warning in enrolment.warnings]

    frames = list(recogniser.identify(later))
    assert [frame.frame for frame in frames] == list(range(len(later)))
    assert [(track.person, track.state) for track in frames[-1].tracks] == [("Ada", "known")]
    [stranger] = recogniser.summarise(record("stranger", stand(STRANGER, 1.2)))
    assert (stranger.person, stranger.state, list(stranger.scores)) == (None, "unknown", ["Ada"])


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text("utf-8")
    monkeypatch.setattr("depthid.bundle.model.DEFAULT_BUNDLE", make_stand_in(tmp_path / "model").folder)
    monkeypatch.chdir(tmp_path)
    with RecordingWriter(tmp_path / "ada.depthid") as writer:
        for frame in frames_of(nobody(1) + walk(ADA, (0, 4), (0, 2.4)), room=True):
            writer.write(frame)
    save_recording(tmp_path / "hall.npz", stand(ADA, 1.2))
    exec(re.search(r"```python(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out.splitlines()[-1].startswith("1 Ada {'Ada': ")


def test_the_readmes_example_names_bo_in_the_demo_room(tmp_path, monkeypatch, capsys):
    root = Path(__file__).parents[2]
    (tmp_path / "service").symlink_to(root / "service")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python(.*?)```", (root / "README.md").read_text("utf-8"), re.DOTALL)[1], {})
    assert {line.split()[1] for line in capsys.readouterr().out.splitlines()} == {"Bo", "None"}


def test_bad_input_raises_at_the_call(recogniser, tmp_path):
    with pytest.raises(depthid.InputError, match=r"missing\.mat"):
        recogniser.identify(tmp_path / "missing.mat")
    with pytest.raises(depthid.InputError, match="at least one recording"):
        recogniser.enrol("Ada")


def test_the_public_names_load_on_first_use():
    script = """
import sys, depthid
assert "numpy" not in sys.modules
assert set(depthid.__all__) <= set(dir(depthid)) and not hasattr(depthid, "nonsense")
from depthid import *
assert Recogniser and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
