"""The generic layout, `<split>/<person>/<recording>`, in any format that the runtime reads."""

import unicodedata
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.files import SUFFIXES, readable_files
from depthid.sources.recordings.names import says_body_index
from depthid.sources.recordings.recording import open_recording
from depthid_train.datasets.clips import Protocol, Reading, Take
from depthid_train.datasets.files import entries, stamp_of, subfolders
from depthid_train.datasets.observing import describe_filter, describe_masks, observe_person
from depthid_train.recipes.schema import Data

LAYOUT = "{train,test}/<person>/<recording> (for a public data set, give --layout)"
_SINGLE_FRAMES = {".png", ".pgm"}


def recording_take(root: Path, path: Path, person: str, options: RecordingOptions, data: Data) -> Take:
    """`path` may lead inside a file, as in `videos.h5/person/video`."""

    def read() -> Reading:
        return observe_person(str(path), open_recording(path, options), options, data)

    on_disk = next((parent for parent in path.parents if parent.is_file()), path)
    body_indices = readable_files(path.parent, says_body_index) if path.is_file() else []
    return Take(path.relative_to(root).as_posix(), person, read, stamp_of([on_disk, *body_indices]))


def generic(root: Path, options: RecordingOptions, data: Data) -> Protocol:
    """`validation` and `test` may be absent. Names match as they do in the service: after NFC and case folding."""
    spellings: dict[str, str] = {}

    def split(name: str) -> list[Take]:
        takes = []
        for folder in subfolders(root / name, LAYOUT):
            spelling = unicodedata.normalize("NFC", folder.name)
            person = spellings.setdefault(spelling.casefold(), spelling)
            takes += [recording_take(root, path, person, options, data) for path in _recordings(folder)]
        return takes

    train = split("train")
    test, validation = (split(name) if (root / name).exists() else [] for name in ("test", "validation"))
    return Protocol(root.resolve().name, describe_masks(options), describe_filter(data), train, test, validation)


def _recordings(folder: Path) -> list[Path]:
    files = [path for path in readable_files(folder) if not says_body_index(path.stem)]
    if sum(path.suffix.lower() in _SINGLE_FRAMES for path in files) > 1:
        raise InputError(f"{folder}: holds loose frames; put each recording's frames in a folder of its own")
    paths = sorted([*files, *filter(Path.is_dir, entries(folder))])
    if not paths:
        raise InputError(
            f"{folder}: has no recordings (folders of frames, or {', '.join(SUFFIXES)}); each person needs one"
        )
    return paths
