"""`enroll`, `identify` and `calibrate`, which share a gallery."""

import io
import json
import re
import shutil
from types import SimpleNamespace

import cv2
import pytest

from depthid.bundle.model import Bundle
from depthid.cli import main
from depthid.domain.events import Event, EventType
from depthid.store.database import Database
from depthid.store.events import append_events
from tests.support.figures import ADA, BO, CY, STRANGER, Figure, draw, nobody, save_recording, stand, together
from tests.support.stand_in import THRESHOLD, make_stand_in


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    scripts = {
        "ada": stand(ADA, 1.2),
        "ada_again": stand(ADA, 1.2, at=(0.3, 3.0)),
        "bo": stand(BO, 1.2),
        "cy": stand(CY, 1.2),
        "pair": together(stand(ADA, 1.6, at=(-0.8, 3)), stand(STRANGER, 1.6, at=(0.8, 3))),
        "empty": nobody(0.3),
    }
    paths = {name: save_recording(folder / f"{name}.npz", script) for name, script in scripts.items()}
    return SimpleNamespace(model=make_stand_in(folder / "model").folder, **paths)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def depthid(capsys, files, data):
    def run(command, *arguments, status=0):
        options = [] if command == "calibrate" else ["--segmented", "--fps", 15]
        with pytest.raises(SystemExit) as stop:
            main([command, *map(str, ["--data", data, "--model", files.model, *options, *arguments])])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


def lines(printed):
    return [json.loads(line) for line in printed.out.splitlines()]


def test_the_enrolled_are_named_and_strangers_are_not(depthid, files):
    assert "Enrolled Zoë [b]" in depthid("enroll", "Zoë [b]", files.ada).out
    depthid("enroll", "bo", files.bo)
    given = f"{files.pair.parent}/./{files.pair.name}"

    frames = lines(depthid("identify", given, "--json"))
    assert [(line["recording"], line["frame"], "error" in line) for line in frames] == [
        (given, n, False) for n in range(24)
    ]
    ada, stranger = sorted(frames[-1]["tracks"], key=lambda track: track["box"])
    assert (ada["person"], stranger["person"]) == ("Zoë [b]", None)
    assert ada["score"] > THRESHOLD > stranger["score"]
    x0, y0, x1, y1 = ada["box"]
    assert x0 < ada["head"][0] < x1
    assert y0 <= ada["head"][1] < (y0 + y1) / 2

    summary = {line["track"]: line for line in lines(depthid("identify", given, "--summary", "--json"))}
    assert summary[ada["track"]]["person"] == "Zoë [b]"
    assert summary[ada["track"]]["frames"] == sum(ada["track"] in [t["track"] for t in f["tracks"]] for f in frames)
    assert summary[ada["track"]]["scores"] == {"Zoë [b]": ada["score"], "bo": pytest.approx(0.1, abs=0.2)}

    for flags in ([], ["--summary"]):
        readable = depthid("identify", given, *flags).out
        assert (len(re.findall(r"Zoë \[b] \(\d+%\)", readable)), readable.count("unknown")) == (1, 1)


def test_enrolling_a_name_again_says_that_it_added_samples(depthid, files):
    assert "Warning: only one side" in depthid("enroll", "Ada", files.ada).err
    assert "Added 1 sample" in depthid("enroll", "ADA", files.ada_again).out
    assert "nothing was added" in depthid("enroll", "ada", files.ada).out
    [again] = lines(depthid("enroll", "ada", files.ada, "--json"))
    assert (again["person"], again["created"], again["duplicates"]) == ("Ada", False, 1)


def test_a_name_that_the_output_cannot_spell_is_no_error(depthid, files, monkeypatch):
    monkeypatch.setattr("sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    depthid("enroll", "Łucja", files.ada)
    assert pipe.buffer.getvalue().startswith(rb"Enrolled \u0141ucja")


@pytest.mark.parametrize("bad", ["missing", "truncated", "pair"])
def test_a_failed_enrolment_leaves_the_gallery_as_it_was(depthid, files, data, tmp_path, bad):
    (tmp_path / "truncated.npz").write_bytes(files.bo.read_bytes()[:2000])
    path = getattr(files, bad, tmp_path / f"{bad}.npz")
    assert path.name in depthid("enroll", "bo", files.bo, path, status=2).err
    assert not data.exists()
    depthid("enroll", "bo", files.bo)
    before = (data / "depthid.db").read_bytes()
    depthid("enroll", "bo", files.cy, path, status=2)
    assert (data / "depthid.db").read_bytes() == before


def test_a_recording_of_nobody_is_skipped_unless_it_is_the_only_one(depthid, files):
    assert "empty.npz: nobody was found" in depthid("enroll", "bo", files.empty, status=2).err
    assert "empty.npz: nobody was found" in depthid("enroll", "bo", files.empty, files.bo).err


@pytest.mark.parametrize("flags", [[], ["--summary"]])
def test_finding_nobody_suggests_the_flag_for_a_removed_background(depthid, files, data, capsys, flags):
    with pytest.raises(SystemExit):
        main(["identify", *map(str, [files.empty, "--data", data, "--model", files.model, *flags])])
    assert capsys.readouterr().out.endswith("add --segmented\n")
    assert depthid("identify", files.empty, *flags).out.endswith("nobody was found\n")


def test_an_empty_gallery_is_no_error_and_nothing_is_created(depthid, files, data):
    [track] = lines(depthid("identify", files.ada, files.empty, "--summary", "--json"))
    assert (track["person"], track["score"], track["scores"]) == (None, None, {})
    assert not data.exists()


def test_each_recording_is_processed_on_its_own(depthid, files, tmp_path):
    depthid("enroll", "ada", files.ada)
    content, fails_late = files.bo.read_bytes(), tmp_path / "late.npz"
    fails_late.write_bytes(content[:-3000] + bytes(50) + content[-2950:])
    recordings = files.ada, "missing.mat", files.bo, fails_late, files.ada
    printed = depthid("identify", *recordings, "--summary", "--json", status=2)
    first, other, again = lines(printed)
    assert (first, first["person"], other["person"]) == (again, "ada", None)
    assert "missing.mat" in printed.err
    assert "late.npz: is truncated or damaged" in printed.err


def test_a_bad_frame_gets_a_line_with_its_error(depthid, tmp_path):
    for number in range(8):
        cv2.imwrite(str(tmp_path / f"{number}.png"), draw((ADA, 0, 3)))
    (tmp_path / "5.png").write_bytes((tmp_path / "5.png").read_bytes()[:200])
    frames = lines(depthid("identify", tmp_path, "--json"))
    assert [line["frame"] for line in frames if "error" in line] == [5]
    assert (frames[5]["tracks"], len(frames[7]["tracks"])) == ([], 1)
    assert "5.png" in frames[5]["error"]


def test_the_video_shows_the_person_in_colour(depthid, files, tmp_path):
    depthid("identify", files.empty, files.ada, "--video", tmp_path / "what it säw.mp4")
    video = cv2.VideoCapture(str(tmp_path / "what it säw.mp4"))
    pictures = [video.read()[1].astype(int) for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))]
    assert (len(pictures), video.get(cv2.CAP_PROP_FPS)) == (4 + 18, 15)
    colourfulness = [picture[200, 255].max() - picture[200, 255].min() for picture in pictures]
    assert colourfulness[0] < 10 < 50 < colourfulness[-1]


def test_the_video_cannot_overwrite_a_recording(depthid, files, tmp_path):
    copy = shutil.copy(files.ada, tmp_path / "ada.npz")
    assert ".mp4" in depthid("identify", files.bo, "--video", copy, status=2).err
    assert copy.read_bytes() == files.ada.read_bytes()


def test_calibration_sets_the_threshold_that_identify_uses(depthid, files, tmp_path):
    for name, recordings in {"ada": [files.ada, files.ada_again], "bo": [files.bo]}.items():
        depthid("enroll", name, *recordings)
    assert "at least 3 people" in depthid("calibrate", status=2).err
    depthid("enroll", "cy", files.cy)
    taller = save_recording(tmp_path / "taller.npz", stand(Figure(ADA.height_m + 0.055, ADA.shoulders_m), 1.2))

    def named():
        return lines(depthid("identify", taller, "--summary", "--json"))[0]["person"]

    assert "How sure" in depthid("calibrate", "--false-alarm-rate", "10%", "--dry-run").out
    assert named() is None
    [report] = lines(depthid("calibrate", "--false-alarm-rate", "0.1", "--json"))
    assert (report["saved"], report["people"], report["before"]["threshold"]) == (True, 3, THRESHOLD)
    assert named() == "ada"
    depthid("enroll", "twin", files.bo)
    assert "not saved" in depthid("calibrate", status=2).err
    assert named() == "ada"
    depthid("calibrate", "--reset")
    assert named() is None


def test_falling_scores_are_flagged_even_with_too_few_people_to_calibrate(depthid, files, data):
    ada, bo = (lines(depthid("enroll", name, getattr(files, name), "--json"))[0]["person_id"] for name in ("ada", "bo"))
    with Database(data) as database, database.write() as connection:
        for person_id, bundle_id in ((ada, Bundle(files.model).id), (bo, "an earlier model")):
            visits = (
                Event(EventType.TRACK_ENDED, day * 86_400, "hall", day, person_id, score=0.96 - day / 50)
                for day in range(7)
            )
            append_events(connection, visits, bundle_id)
    assert (
        depthid("calibrate", status=2).out
        == "Add samples of ada: their scores have fallen from 0.95 to 0.85 over 7 days in view.\n"
    )


@pytest.mark.parametrize("rate", ["0", "1", "50%", "-1%", "nan", "often"])
def test_an_impossible_false_alarm_rate_is_refused(depthid, rate):
    assert "--false-alarm-rate" in depthid("calibrate", f"--false-alarm-rate={rate}", status=2).err


def test_calibrating_an_empty_folder_creates_nothing(depthid, data):
    assert "nobody is enrolled" in depthid("calibrate", status=2).err
    assert not data.exists()
