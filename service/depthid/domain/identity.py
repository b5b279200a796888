"""What the recognition stage makes of a track, and the gallery that it compares with."""

import enum
from dataclasses import dataclass

from depthid.domain.arrays import Floats
from depthid.domain.observation import Flaw, Posture


class State(enum.StrEnum):
    PENDING = "pending"  # cannot be judged yet, for a `Reason`
    KNOWN = "known"
    UNKNOWN = "unknown"  # there is evidence that it is nobody enrolled


class Reason(enum.StrEnum):
    """Why a track is still pending."""

    JUST_SEEN = "just_seen"
    PARTLY_HIDDEN = "partly_hidden"
    TOO_FAR = "too_far"
    WITH_OTHERS = "with_others"  # too close to someone else to be seen apart
    POSTURE = "posture"  # seen only sitting or lying
    POOR_VIEW = "poor_view"  # the model makes little of it: from straight above, bent over, or full of holes
    LOOK_ALIKES = "look_alikes"  # fits two enrolled people
    UNSURE = "unsure"  # seen well, and neither like enough to someone nor unlike enough
    NAME_TAKEN = "name_taken"  # fits someone who is elsewhere, or whom an operator has ruled out
    NO_GALLERY = "no_gallery"  # the worker has not been told yet who is enrolled


@dataclass(frozen=True, slots=True)
class Match:
    person_id: str
    log_ratio: float  # ln of how much likelier the evidence is from this person than from someone not enrolled
    similarity: float


@dataclass(frozen=True, slots=True)
class Likelihoods:
    """How well one track fits the enrolled people. `recognition.decision.decide` makes a name of it."""

    matches: tuple[Match, ...] = ()  # the best few, best first; anyone else fits no better than the last
    enrolled: int = 0
    evidence_s: float = 0.0  # what its views are worth, in seconds of whole, upright ones
    shortfall: Reason | None = Reason.JUST_SEEN  # what the evidence lacks, in amount or kind
    ripe: bool = False  # it has been watched for long enough to be called unknown
    breaks: int = 0  # times that the track has turned out to follow another body; its evidence then starts afresh
    appearance: bytes = b""  # its unit mean state in float16, to compare with other tracks; never to be stored


@dataclass(frozen=True, slots=True)
class Verdict:
    state: State
    person_id: str | None = None  # set only when known
    confidence: float | None = None  # the probability that it is that person or, if there is none, the best match
    score: float | None = None  # the similarity to the same person
    reason: Reason | None = None  # set only when pending


@dataclass(frozen=True, slots=True)
class Identity:
    """Who one track is. It holds no name: names live only in the database."""

    track: int
    state: State
    person_id: str | None  # set only when known
    score: float | None  # a similarity, not a probability; None without evidence or gallery
    attention: float | None  # the RTA weight of the latest embedding
    box_xyxy_px: tuple[int, int, int, int]
    head_xy_px: tuple[int, int]
    position_xy_m: tuple[float, float]
    height_m: float
    flaws: tuple[Flaw, ...] = ()
    hidden: bool = False  # out of sight for now; the geometry is the last seen
    visitor: str | None = None  # anonymous id of someone unknown, where visitors are switched on
    confidence: float | None = None  # as a `Verdict`'s
    reason: Reason | None = None
    posture: Posture | None = None
    likelihoods: Likelihoods = Likelihoods()


@dataclass(frozen=True, slots=True, eq=False)
class EnrolledPerson:
    person_id: str
    templates: Floats  # (K, E), of their enrolled samples, oldest first; a shorter one is of poorer views
    learnt: Floats | None = None  # and of those that were learnt from sightings


@dataclass(frozen=True, slots=True, eq=False)
class Gallery:
    bundle_id: str  # templates and thresholds of different bundles never mix
    people: tuple[EnrolledPerson, ...] = ()
    threshold: float | None = None  # the site's own; None leaves it to the bundle's rule
