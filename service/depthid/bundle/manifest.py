"""The manifest: everything about a bundle that is not a weight."""

import hashlib
import math
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from depthid.domain.errors import InputError

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
FRAME_GRAPH = "frame.onnx"  # `image` uint8 (N, C, H, W) -> `embedding` (N, D)
TEMPORAL_GRAPH = "temporal.onnx"  # `window` (N, window, D), oldest first -> unit `state` (N, E), `attention` (N,)
WEIGHTS_FILE = "weights.safetensors"  # for fine-tuning; the runtime does not read it
FITTED_PEOPLE = 6  # the gallery size that a threshold is stated for

Encoding = Literal["metric", "paper"]
Positive = Annotated[float, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class DecisionRule(msgspec.Struct, frozen=True):
    """When a track's score becomes a name."""

    threshold: float  # higher: fewer strangers named, more misses
    margin: float = 0.02  # over the runner-up; higher: fewer look-alike swaps, more misses
    hysteresis: float = 0.03  # how far below the threshold a name is kept
    crowding: Share = 0.0  # how fast the threshold nears 1 in a gallery of over `FITTED_PEOPLE`
    pooling: Share = 0.0  # how far each of a person's templates is drawn towards their mean
    min_evidence_s: Positive = 0.4  # seconds of good views before a name
    patience_s: Annotated[float, msgspec.Meta(ge=0)] = 0.0  # and before a track is called unknown
    fade_s: Positive = 4.0  # evidence decays by e in this time, so that a swapped track corrects itself

    def threshold_for(self, people: int) -> float:
        """Each enrolled person is one more whom a stranger may resemble."""
        growth = max(1, people / FITTED_PEOPLE)
        return round(1 - (1 - self.threshold) / math.pow(growth, self.crowding), 6)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    encoding: Encoding
    rule: DecisionRule
    rate_hz: Positive = 7.5  # embeddings a second for each track
    window: Annotated[int, msgspec.Meta(ge=1, le=64)] = 3  # embeddings that the LSTM sees
    backbone: str = "compact"
    trained_on: tuple[str, ...] = ()  # names of real people in the training data, so that `forget` can warn
    recipe: dict[str, Any] = {}
    scores: dict[str, float] = {}
    checksums: dict[str, str] = {}  # SHA-256 by file name

    @property
    def bundle_id(self) -> str:
        """Changes exactly when stored templates stop being valid."""
        parts = (self.encoding, self.window, self.checksums.get(FRAME_GRAPH), self.checksums.get(TEMPORAL_GRAPH))
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


class _Versioned(msgspec.Struct):
    format_version: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        text = path.read_text("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise InputError(f"{folder}: bundle format {version} is newer than this depthid reads; upgrade depthid")
        return msgspec.json.decode(text, type=Manifest)
    except OSError as error:
        raise InputError(f"{folder}: not a model bundle ({MANIFEST_FILE}: {error.strerror})") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest, with checksums of the files that are in the folder now."""
    files = [name for name in (FRAME_GRAPH, TEMPORAL_GRAPH, WEIGHTS_FILE) if (folder / name).exists()]
    checksums = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in files}
    text = msgspec.json.encode(msgspec.structs.replace(manifest, checksums=checksums))
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(text) + b"\n")


def read_checked(folder: Path, manifest: Manifest, name: str) -> bytes:
    """One of the bundle's files, refused unless it matches its checksum."""
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f"{folder / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != manifest.checksums.get(name):
        raise InputError(f"{folder / name}: does not match the manifest's checksum; copy the bundle again")
    return content
