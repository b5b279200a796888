"""The layouts and protocols of BIWI, DPI-T, IIT PAVIS and UTD-MHAD. The runtime reads their recordings as they are."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import h5py
import msgspec

from depthid.domain.errors import InputError
from depthid.domain.geometry import Intrinsics
from depthid.sources.options import RecordingOptions
from depthid_train.datasets.clips import Protocol, Take
from depthid_train.datasets.files import entries, subfolders
from depthid_train.datasets.generic import recording_take
from depthid_train.datasets.observing import describe_filter, describe_masks
from depthid_train.recipes.schema import Data

BIWI_INTRINSICS = Intrinsics(575.8, 575.8, 320, 240)
BIWI_FPS = 10.0
UTD_CLIP = re.compile(r"a(\d+)_s(\d+)_t\d+_depth\.mat")


def _folder_each(root: Path, split: str, layout: str, options: RecordingOptions, data: Data) -> list[Take]:
    return [recording_take(root, folder, folder.name, options, data) for folder in subfolders(root / split, layout)]


def biwi(root: Path, options: RecordingOptions, data: Data) -> Protocol:
    options = replace(options, intrinsics=options.intrinsics or BIWI_INTRINSICS, fps=options.fps or BIWI_FPS)
    data = msgspec.structs.replace(data, keep="flawless")  # the paper leaves out cut and distant views of this set
    layout = "{Training,Testing/Walking}/<person>/<frame>_{depth,userMap}.pgm"
    train, test = (_folder_each(root, split, layout, options, data) for split in ("Training", "Testing/Walking"))
    frame_filter = f"{describe_filter(data)}; no frames with an empty user map"
    return Protocol("BIWI: Training trains, Walking tests", "the set's user maps", frame_filter, train, test)


def iit_pavis(root: Path, options: RecordingOptions, data: Data) -> Protocol:
    layout = "{Walking1,Walking2}/<person>/<frame>"
    train, test = (_folder_each(root, split, layout, options, data) for split in ("Walking1", "Walking2"))
    title = "IIT PAVIS: Walking1 trains, Walking2 tests"
    return Protocol(title, describe_masks(options), describe_filter(data), train, test)


def dpi_t(root: Path, options: RecordingOptions, data: Data) -> Protocol:
    train, test = (
        [recording_take(root, video, video.parent.name, options, data) for video in _videos(path)]
        for path in (root / "DPI-T_train_depth_map.h5", root / "DPI-T_test_depth_map.h5")
    )
    return Protocol("DPI-T: its own split", describe_masks(options), describe_filter(data), train, test)


def _videos(path: Path) -> Iterator[Path]:
    layout = "the layout is DPI-T_{train,test}_depth_map.h5, each with /<person>/<video> arrays"
    try:
        with h5py.File(path) as file:
            if not len(file):
                raise InputError(f"{path}: is empty; {layout}")
            for person, videos in file.items():
                if not isinstance(videos, h5py.Group) or not len(videos):
                    raise InputError(f"{path}: /{person} has no videos; {layout}")
                yield from (path / person / video for video in videos)
    except OSError as error:
        raise InputError(f"{path}: is missing or not a whole HDF5 file; {layout}") from error


def utd_mhad(root: Path, options: RecordingOptions, data: Data) -> Protocol:
    """No action is in two splits, so a model cannot recognise a movement instead of a person."""
    options = replace(options, segmented=True)
    train, test, validation = list[Take](), list[Take](), list[Take]()
    for path in entries(root):
        if match := UTD_CLIP.fullmatch(path.name):
            action = int(match[1])
            split = test if action % 2 == 0 else validation if action % 8 == 7 else train
            split.append(recording_take(root, path, f"s{match[2]}", options, data))
    if not train:
        raise InputError(f"{root}: no clips of odd actions; the layout is a<action>_s<subject>_t<trial>_depth.mat")
    title = "UTD-MHAD: even actions test, actions 7, 15 and 23 validate, the other odd ones train"
    return Protocol(title, describe_masks(options), describe_filter(data), train, test, validation)
