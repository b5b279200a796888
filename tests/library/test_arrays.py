"""The Python API, for people whose frames are in memory."""

import csv
import runpy
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import depthid
from tests.support.figures import ADA, draw, stand
from tests.support.stand_in import make_stand_in

OPTIONS = {"segmented": True, "fps": 15}
LATER = np.stack([draw(*people) for people in stand(ADA, 1.2, at=(0.5, 3.2))])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_stand_in(tmp_path_factory.mktemp("model")).folder


@pytest.fixture(scope="module")
def recogniser(model):
    recogniser = depthid.Recogniser(model=model, provider="cpu")
    recogniser.enrol("Ada", depthid.open_recording((draw(*people) for people in stand(ADA, 1.2)), **OPTIONS))
    return recogniser


def refilled():
    buffer = np.empty_like(LATER[0])
    for buffer[:] in LATER:
        yield buffer


@pytest.mark.parametrize(
    "form",
    [lambda: LATER, lambda: list(LATER), lambda: np.moveaxis(LATER, 0, 2), lambda: LATER[..., None] * 1.0, refilled],
    ids=["array", "list", "frames last", "floats with a channel", "generator with one buffer"],
)
def test_any_form_gives_the_same_frames(form):
    assert np.array_equal([frame.depth_mm for frame in depthid.open_recording(form())], LATER)


def test_times_and_a_body_index_come_with_the_frames():
    items = [(1.7e9 + time_s, LATER[0], LATER[0] > 0) for time_s in (0, 0.5, 0.6, 0.2)]
    frames = list(depthid.open_recording(items))
    assert [frame.captured_at_s for frame in frames] == pytest.approx([0, 0.5, 0.6, 0.7], abs=1e-5)  # never back
    assert np.array_equal(frames[0].body_index, LATER[0] > 0)


def test_a_recordings_own_frames_keep_their_camera_and_times(recogniser):
    frames = list(depthid.open_recording(LATER[:, :400], intrinsics=(360, 360, 250, 200), fps=10))
    again = list(depthid.open_recording(iter(frames[::2])))
    assert [(frame.intrinsics.fx, frame.captured_at_s) for frame in again[:2]] == [(360, 0), (360, 0.2)]
    stream = recogniser.stream(segmented=True)
    assert [stream.step(frame).time_s for frame in frames[:2]] == [0, 0.1]


def test_one_frame_at_a_time_is_the_same_as_all_at_once(recogniser):
    stream = recogniser.stream(**OPTIONS)
    results = [stream.step(depth) for depth in LATER]
    assert results == list(recogniser.identify(depthid.open_recording(LATER, **OPTIONS)))
    assert [track.person for track in results[-1].tracks] == ["Ada"]
    assert "is 2x2, not 512x424" in stream.step(np.ones((2, 2))).error
    assert stream.views() == []
    assert [track.person for track in stream.step(LATER[0]).tracks] == ["Ada"]


def test_a_gallery_in_memory_is_its_recognisers_alone_and_writes_nothing(recogniser, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other, recording = depthid.Recogniser(model=model), depthid.open_recording(LATER, **OPTIONS)
    other.enrol("Bo", recording)
    assert [list(each.summarise(recording)[0].scores) for each in (recogniser, other)] == [["Ada"], ["Bo"]]
    assert list(tmp_path.iterdir()) == []


def test_views_have_masks_in_the_inputs_pixels_patches_embeddings_and_attention(recogniser):
    upside_down = LATER[:, ::-1, ::-1]
    recording = depthid.open_recording(upside_down, rotate=180, intrinsics=(365, 365, 257, 219), **OPTIONS)
    views = list(recogniser.views(recording, every_frame=True))
    assert len(views) > 10
    for view in views:
        body = upside_down[view.frame] > 0
        assert (view.mask & body).sum() > 0.9 * (view.mask | body).sum()
        assert np.count_nonzero(view.patch) == pytest.approx(body.sum(), rel=0.1)
        assert view.time_s == pytest.approx(view.frame / 15)
        assert (view.embedding.ndim, 0 < view.attention <= 1) == (1, True)
    assert 0 < sum(view.embedding is not None for view in recogniser.views(recording)) < len(views)


def test_embeddings_keep_their_rate_however_long_someone_stays(recogniser):
    frames = [draw(*people) for people in stand(ADA, 6)]
    stream = recogniser.stream(**OPTIONS)
    streamed = [view for frame in frames if stream.step(frame) for view in stream.views()]
    for views in (streamed, recogniser.views(depthid.open_recording(frames, **OPTIONS))):
        late_s = [view.time_s for view in views if view.embedding is not None and view.time_s > 4]
        assert np.mean(np.diff(late_s)) == pytest.approx(1 / recogniser.rate_hz, rel=0.1)


def test_an_assumed_camera_is_warned_of_and_a_matrix_describes_one():
    with pytest.warns(UserWarning, match="assumed to be a Kinect V1's, with `intrinsics`"):
        depthid.open_recording(LATER[:2, :240, :320] + 1000)
    camera = depthid.open_recording(LATER, intrinsics=[[360, 0, 250], [0, 361, 200], [0, 0, 1]]).intrinsics
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == (360, 361, 250, 200)


def test_a_doubtful_mounting_is_warned_of(recogniser):
    wall = np.random.default_rng(0).integers(9000, 9010, (3, 424, 512), np.uint16)
    options = {"depth_scale": 1, "fps": 1}
    with pytest.warns(UserWarning, match="not like a room: check `depth_scale`"):
        recogniser.summarise(depthid.open_recording(wall, **options))
    stream = recogniser.stream(**options)
    for frame in wall:
        stream.step(frame)
    assert ["`depth_scale`" in message for message in stream.warnings] == [True]


def test_tracks_are_written_as_csv(recogniser, tmp_path):
    depthid.write_csv(tmp_path / "a.csv", recogniser.summarise(depthid.open_recording(LATER, **OPTIONS)))
    assert [row["person"] for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())] == ["Ada"]


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        ([], "no frames"),
        (None, "not NoneType"),
        (["a.png", "b.png"], r"frames\[0]"),
        (LATER[:2] / 1000, "depth-scale 1000"),
        (np.ones((2, 424, 512, 3)), r"\(H, W\)"),
        (LATER[:2, :400], "intrinsics"),
        ([(float("nan"), LATER[0])], "its time is nan"),
    ],
)
def test_what_is_not_depth_is_refused_at_once(frames, words):
    with pytest.raises(depthid.InputError, match=words):
        depthid.open_recording(frames)


def test_an_iterator_cannot_be_read_twice_in_silence():
    recording = depthid.open_recording(iter(LATER))
    assert len(list(recording)) == len(LATER)
    with pytest.raises(depthid.InputError, match="only once"):
        list(recording)


def test_version():
    assert depthid.__version__ == version("depthid")


@pytest.mark.slow
def test_the_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "arrays.py"))
    assert capsys.readouterr().out == "seen: ada bo\n"
    assert np.loadtxt("tracks.txt", delimiter=",").shape[1] == 10
    assert np.load("embeddings.npy").ndim == 2
