"""Each loader, on a small tree in its data set's layout."""

import shutil
from dataclasses import replace

import cv2
import h5py
import numpy as np
import pytest
from scipy.io import savemat

from depthid.domain.errors import InputError
from depthid.domain.geometry import KINECT_V2
from depthid.sources.options import RecordingOptions
from depthid_train.datasets.clips import Clip, thinned, windows_of
from depthid_train.datasets.colour import BODY_COLOUR, HEAD_COLOUR, market
from depthid_train.datasets.loading import find_protocol, for_training, read_dataset
from depthid_train.datasets.tum_gaid import tum_gaid, tum_gaid_transfer
from depthid_train.job import Job
from depthid_train.recipes.schema import Data
from tests.support.figures import ADA, BO, draw
from tests.support.training import frames, save, write_generic

OPTIONS = RecordingOptions(segmented=True, fps=7.5)
TWO = {"ada": ADA, "bo": BO}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "set").mkdir()
    return tmp_path / "set"


def job_for(root, options=OPTIONS):
    return Job("test", {}, root.parent / "work", root, options=options)


def load(root, layout="generic", options=OPTIONS, **changes):
    job, data = job_for(root, options), Data(layout=layout, **changes)
    return read_dataset(find_protocol(job, data), job, data)


def sizes(clips):
    return {clip.name: len(clip.rows) for clip in clips}


def write_images(folder, images, name="{:03}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / name.format(number)), image)


def test_generic_sets_are_read_as_people_save_them(root):
    save(root / "train/Zoe\u0308/monday.npy", frames(ADA, 4))
    write_images(root / "train/bo/monday", frames(BO, 3))
    save(root / "test/zo\u00eb/friday.npy", frames(ADA, 2))
    for clutter in ("train/.DS_Store", "train/README.txt", "train/bo/notes.txt", "test/zo\u00eb/._friday.npy"):
        (root / clutter).write_text("x")
    dataset = load(root)
    assert dataset.people == ["Zo\u00eb", "bo"]
    assert [len(clip.rows) for clip in (*dataset.train, *dataset.test)] == [4, 3, 2]
    assert dataset.test[0].person == "Zo\u00eb"
    assert isinstance(dataset.images, np.memmap)
    assert dataset.images.shape == (9, 1, 144, 56)


def test_the_cache_is_used_until_a_recording_changes(root):
    write_generic(root, TWO, train=1, count=2)
    first = load(root)
    assert load(root).key == first.key
    save(root / "test/bo/0.npy", frames(BO, 3))
    assert sizes(load(root).test)["test/bo/0.npy"] == 3


def test_cut_views_are_kept_only_on_request(root):
    write_generic(root, TWO, train=1, count=2)
    save(root / "test/bo/0.npy", np.stack([draw((BO, 0, 1.2))] * 3))
    assert sizes(load(root).test)["test/bo/0.npy"] == 0
    assert sizes(load(root, keep="all").test)["test/bo/0.npy"] == 3


@pytest.mark.parametrize(("recordings", "expected"), [(5, (20, 5)), (1, (4, 1))])
def test_validation_is_set_aside_from_training(root, recordings, expected):
    dataset = for_training(load(write_generic(root, TWO, train=recordings, test=0, count=5)), 0.2)
    train, validation = ({row for clip in clips for row in clip.rows} for clips in (dataset.train, dataset.validation))
    assert (len(train) / 2, len(validation) / 2) == expected
    assert not train & validation
    assert {clip.person for clip in dataset.validation} == {"ada", "bo"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda root: (root / "train").rename(root / "training"), "the layout is {train,test}"),
        (lambda root: (root / "train/cy").mkdir(), "cy: has no recordings"),
        (lambda root: write_images(root / "train/cy", frames(BO, 2)), "loose frames"),
        (lambda root: save(root / "train/cy/0.npy", np.stack([draw((BO, 0, 1.2))] * 2)), "no usable view of cy"),
        (lambda root: shutil.copy(root / "train/bo/0.npy", root / "test/bo/9.npy"), "same frames as train/bo/0.npy"),
        (lambda root: write_images(root / "test/bo/9", np.load(root / "train/bo/0.npy")[1:]), "same frames as"),
        (lambda root: (root / "test/bo/0.npy").write_bytes(b"junk"), "0.npy"),
    ],
    ids=["wrong layout", "empty class", "loose frames", "nobody usable", "copy", "trimmed and converted", "corrupt"],
)
def test_a_bad_set_is_refused_with_its_cause(root, spoil, cause):
    spoil(write_generic(root, TWO, train=1, count=3))
    with pytest.raises(InputError, match=cause):
        load(root)


@pytest.mark.parametrize("layout", ["biwi", "dpi-t", "iit-pavis", "tum-gaid", "utd-mhad"])
def test_another_layout_s_tree_shows_the_right_one(root, layout):
    (root / "train/ada").mkdir(parents=True)
    with pytest.raises(InputError, match="the layout is"):
        load(root, layout)


def test_biwi(root):
    for folder, sequence in (("Training/000", "000"), ("Testing/Walking/000", "000a"), ("Testing/Still/000", "000b")):
        (root / folder).mkdir(parents=True)
        for number, person in enumerate(frames(ADA, 4)):
            prefix = root / folder / f"{sequence}_{number:06}"
            users = (person > 0).astype(np.uint8) * (number != 3)  # the tracker lost the last frame
            cv2.imwrite(f"{prefix}-b_{900 + number}_depth.pgm", np.where(person > 0, person, 3900).astype(np.uint16))
            cv2.imwrite(f"{prefix}-c_{950 + number}_userMap.pgm", users)
            cv2.imwrite(f"{prefix}-a_{800 + number}_rgb.jpg", np.zeros((8, 8, 3), np.uint8))
    dataset = load(root, "biwi", RecordingOptions(intrinsics=KINECT_V2), rate_hz=30)
    assert (sizes(dataset.train), sizes(dataset.test)) == ({"Training/000": 3}, {"Testing/Walking/000": 3})
    assert dataset.images[0, 0, 0, 0] == 255  # the wall at 3.9 m is masked out


def test_dpi_t(root):
    for split in ("train", "test"):
        with h5py.File(root / f"DPI-T_{split}_depth_map.h5", "w") as file:
            for person, figure in TWO.items():
                metres = frames(figure, 3) / np.float32(1000)
                metres[2] = np.nan
                file[f"{person}/video1"] = metres
    with pytest.raises(InputError, match="--depth-scale"):
        load(root, "dpi-t")
    dataset = load(root, "dpi-t", replace(OPTIONS, depth_scale=1000))
    assert dataset.people == ["ada", "bo"]
    assert sizes(dataset.test) == {f"DPI-T_test_depth_map.h5/{person}/video1": 2 for person in TWO}


def test_iit_pavis_keeps_all_five_frames(root):
    for split in ("Walking1", "Walking2"):
        write_images(root / split / "01", frames(ADA, 5))
    dataset = load(root, "iit-pavis", RecordingOptions(segmented=True), rate_hz=30)
    assert (sizes(dataset.train), sizes(dataset.test)) == ({"Walking1/01": 5}, {"Walking2/01": 5})


def test_utd_mhad_shares_no_action_between_splits(root):
    for action in (1, 2, 7, 9):
        savemat(root / f"a{action}_s3_t1_depth.mat", {"d_depth": frames(ADA, 2).transpose(1, 2, 0)})
    dataset = load(root, "utd-mhad", RecordingOptions())
    actions = [[clip.name[:2] for clip in clips] for clips in (dataset.train, dataset.validation, dataset.test)]
    assert actions == [["a1", "a9"], ["a7"], ["a2"]]
    assert dataset.people == ["s3"]


def test_tum_gaid_hides_the_test_people_s_second_session_from_training(root):
    for person, sequences in ((1, 12), (2, 12), (40, 6)):
        for name in [*(f"n{number:02}" for number in range(1, sequences + 1)), "back"]:
            write_images(root / f"depth/p{person:03}" / name, depth := frames(ADA, 1))
            colour = np.zeros((1, 848, 1024, 3), np.uint8)
            colour[0, : 2 * np.flatnonzero(depth[0].any(axis=1))[0] + 150, :, 2] = 255  # red, down to the chest
            write_images(root / f"image/p{person:03}" / name, colour, "{:03}.jpg")
    (root / "train_ids.txt").write_text("p001\r\n")
    (root / "test_ids.txt").write_text("2, 40\n")
    first, second = tum_gaid_transfer(root, OPTIONS, Data()), tum_gaid(root, OPTIONS, Data(), colour=True)
    assert [take.name[5:] for take in first.train] == ["n01", "n02", "n03", "n04", "n07", "n08", "n09", "n10"]
    assert [take.name[5:] for take in first.validation] == ["n05", "n06", "n11", "n12"]
    assert {take.name[5:] for take in second.train} == {"n01", "n02", "n03", "n04"}
    assert [take.name for take in second.test] == ["p002/n11", "p002/n12"]
    body, head = (read_dataset(second, job_for(root), Data(), kind).images[0] for kind in (BODY_COLOUR, HEAD_COLOUR))
    assert head[0].min() > 200
    assert body[0, 0].min() > 200 > body[0, -1].max()
    (root / "train_ids.txt").write_text("1 2")
    with pytest.raises(InputError, match="person 2 is in both"):
        tum_gaid_transfer(root, OPTIONS, Data())


def test_market_leaves_out_junk(root):
    for name in ("0002_c1s1_000451_03", "0002_c2s1_000301_01", "0007_c1s1_000001_01", "-1_c1s1_0_0", "0000_c1s1_0_0"):
        write_images(root / "bounding_box_train", np.zeros((1, 128, 64, 3), np.uint8), f"{name}.jpg")
    dataset = read_dataset(market(root), job_for(root), Data(), BODY_COLOUR)
    assert dataset.people == ["0002", "0007"]
    assert dataset.images.shape == (3, 3, 144, 56)


def test_windows_and_thinning_stay_inside_a_clip():
    clips = [Clip("a", "ada", np.arange(2)), Clip("b", "bo", np.arange(2, 10))]
    assert windows_of(clips, 3)[:4].tolist() == [[0, 0, 0], [0, 0, 1], [2, 2, 2], [2, 2, 3]]
    assert [clip.rows.tolist() for clip in thinned(clips, 2)] == [[0, 1], [4, 8]]
