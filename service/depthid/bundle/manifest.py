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
INT8_FRAME_GRAPH = "frame-int8.onnx"  # optional: the same in integers, which a CPU runs instead
TEMPORAL_GRAPH = "temporal.onnx"  # `window` (N, window, D), oldest first -> unit `state` (N, E), `attention` (N,)
WEIGHTS_FILE = "weights.safetensors"  # for fine-tuning; the runtime does not read it
FILES = (FRAME_GRAPH, INT8_FRAME_GRAPH, TEMPORAL_GRAPH, WEIGHTS_FILE)
FITTED_PEOPLE = 6  # the gallery size that a threshold is stated for
FIRST_RELEASE = ("a1f2980703d4f3df", 0.7)  # the id and threshold of the bundle that the default `Weights` fit

Encoding = Literal["metric", "paper"]
Positive = Annotated[float, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Terms = tuple[float, float, float]


class Weights(msgspec.Struct, frozen=True):
    """What each circumstance adds to the three terms of `recognition.odds`. `depthid train rule` fits them.

    The defaults are those of the first released bundle, whose manifest has none.
    """

    base: Terms = (0.0575, 3.0437, -9.2042)
    likeness: Terms = (0.2429, 0.5064, 1.9237)
    spread: Terms = (0.0709, -3.6956, 0.5911)
    fewness: Terms = (0.3053, -0.6396, -0.0598)
    gate: Terms = (0.1718, 0.3114, -1.026)
    coherence: Terms = (0.2121, 0.3179, 5.6881)
    brevity: Terms = (-0.1756, -0.1899, -1.045)
    missing: Terms = (-0.1186, -0.4869, 2.8299)
    steepness: Terms = (0.0007, 0.3088, -0.308)
    novelty: Terms = (0.0, 0.0, 0.0)
    crowd: Terms = (0.6771, 0.0, 0.0)
    kin: Terms = (0.37, 0.0, 0.0)


class DecisionRule(msgspec.Struct, frozen=True):
    """How a track's similarities become likelihoods."""

    threshold: float  # the score at which a name is given, if it is `binding`
    crowding: Share = 0.0  # how fast that nears 1 in a gallery of over `FITTED_PEOPLE`
    pooling: Share = 0.0  # how far each of a person's templates is drawn towards their mean
    min_evidence_s: Positive = 0.4  # seconds of views before a name
    patience_s: Annotated[float, msgspec.Meta(ge=0)] = 0.0  # and of whole ones before a track is called unknown
    fade_s: Positive = 4.0  # evidence decays by e while this many seconds of views as good arrive
    binding: bool = True  # False once `weights` have been fitted to this bundle: each gallery then sets its own
    weights: Weights = Weights()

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
        manifest = msgspec.json.decode(text, type=Manifest)
    except OSError as error:
        raise InputError(f"{folder}: not a model bundle ({MANIFEST_FILE}: {error.strerror})") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from error
    if (manifest.bundle_id, manifest.rule.threshold) == FIRST_RELEASE:
        return msgspec.structs.replace(manifest, rule=msgspec.structs.replace(manifest.rule, binding=False))
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest, with checksums of the files that are in the folder now."""
    files = [name for name in FILES if (folder / name).exists()]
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
