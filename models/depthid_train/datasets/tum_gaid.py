"""TUM-GAID, with the protocol of the paper's section 3.6. Sequences n07 to n12 are in new clothes."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError
from depthid.domain.observation import Patch
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import open_recording
from depthid_train.datasets.clips import Protocol, Reading, Take
from depthid_train.datasets.colour import BODY_COLOUR, HEAD_COLOUR, encode_colour, read_colour
from depthid_train.datasets.files import entries, stamp_of, subfolders
from depthid_train.datasets.observing import describe_filter, describe_masks, observe_person
from depthid_train.recipes.schema import Data

LAYOUT = "{depth,image}/p<person>/n<sequence>/<frame>"
SIMULATED_MARK = "SIMULATED.txt"  # in the root of a set that the simulator wrote
HEAD_SHARE = 0.25  # of the body's box, from the top
FIRST_SESSION = range(1, 7)


def tum_gaid(root: Path, options: RecordingOptions, data: Data, colour: bool = False) -> Protocol:
    """The official test people, of whom training sees only the first session."""
    sequences = ((1, 2, 3, 4), (11, 12), (5, 6))
    return _protocol(root, _listed(root, data.test_ids), sequences, options, data, colour)


def tum_gaid_transfer(root: Path, options: RecordingOptions, data: Data) -> Protocol:
    """The official training people, in both sessions: the CNN learns from them first."""
    people = _listed(root, data.train_ids)
    if shared := sorted(people & _listed(root, data.test_ids)):
        raise InputError(f"person {shared[0]} is in both {data.train_ids} and {data.test_ids}")
    return _protocol(root, people, ((1, 2, 3, 4, 7, 8, 9, 10), (), (5, 6, 11, 12)), options, data, colour=True)


def _listed(root: Path, name: str) -> set[int]:
    subfolders(root / "depth", LAYOUT)
    path = root / name
    try:
        words = re.findall(r"[^\s,;]+", path.read_text("utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: must list the people of TUM-GAID's official split ({error})") from error
    numbers = [re.fullmatch(r"[pP]?(\d{1,6})", word) for word in words]
    if not words or not all(numbers):
        raise InputError(f"{path}: must hold only people's numbers, such as 17 or p017")
    return {int(number[1]) for number in numbers if number}


def _protocol(
    root: Path,
    people: set[int],
    sequences: Iterable[Iterable[int]],
    options: RecordingOptions,
    data: Data,
    colour: bool,
) -> Protocol:
    def takes(numbers: Iterable[int]) -> Iterable[Take]:
        for name in (Path(f"p{person:03}", f"n{number:02}") for person in sorted(people) for number in numbers):
            folders = [root / "depth" / name, *([root / "image" / name] if colour else [])]
            if int(name.name[1:]) not in FIRST_SESSION and not folders[0].exists():
                continue  # most people were recorded only once
            if missing := [folder for folder in folders if not folder.is_dir()]:
                raise InputError(f"{missing[0]}: no such folder; the layout is {LAYOUT}")
            yield Take(name.as_posix(), name.parts[0], partial(_read, folders, options, data), stamp_of(folders))

    train, test, validation = (list(takes(numbers)) for numbers in sequences)
    title = "SIMULATED people in TUM-GAID's layout" if (root / SIMULATED_MARK).exists() else "TUM-GAID"
    return Protocol(
        f"{title}: tested in new clothes", describe_masks(options), describe_filter(data), train, test, validation
    )


def _read(folders: list[Path], options: RecordingOptions, data: Data) -> Reading:
    recording = open_recording(folders[0], options)
    if len(folders) == 1:
        return observe_person(str(folders[0]), recording, options, data)
    images = entries(folders[1])
    if len(images) != len(recording):
        raise InputError(f"{folders[1]}: has {len(images)} images for {len(recording)} frames of depth")

    def crops(number: int, patch: Patch) -> dict[str, Bytes]:
        """Colour is taken to be registered with depth, at any resolution."""
        image = read_colour(images[number])
        image = image[:, ::-1] if options.mirrored else image
        down, across = image.shape[0] / recording.height, image.shape[1] / recording.width
        (x, y), (height, width) = patch.origin_xy_px, patch.depth_mm.shape
        body = image[int(y * down) : int((y + height) * down) + 1, int(x * across) : int((x + width) * across) + 1]
        return {BODY_COLOUR: encode_colour(body), HEAD_COLOUR: encode_colour(body[: int(len(body) * HEAD_SHARE) + 1])}

    return observe_person(str(folders[0]), recording, options, data, crops)
