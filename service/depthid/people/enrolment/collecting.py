"""From a recording to a sample of the one person in it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.observation import Flaw, Observation, Patch
from depthid.people.enrolment.advice import FLAW_ADVICE
from depthid.pipeline.stages import nobody_found
from depthid.recognition.sample import Sample, embed_sample
from depthid.recognition.scoring import Scorer
from depthid.vision.observer import Observer, ObserverOptions

MAX_PATCHES = 240  # in a sample; a longer recording is thinned evenly
RUN_PATCHES = 15  # thinning keeps runs of this many, because the LSTM looks at neighbours
MAX_TRACKS = 100  # a recording with more is no recording of one person
RIVAL_SHARE = 0.5  # of the subject's good views; with someone else seen this well, the subject is a guess
ENOUGH_WHOLE = 15  # views; with fewer, partial ones are enrolled too
SAME_HEIGHT_M = 0.08
PASSING_FRAMES = 5  # a shorter track is noise, not a person


class NoUsableViewError(InputError):
    """There is nothing in the recording to enrol."""


@dataclass(slots=True, eq=False)
class _Views:
    """An even selection of any number of views."""

    count: int = 0
    kept: list[tuple[int, Patch, float]] = field(default_factory=list)  # run number, patch, height in metres
    keep_every: int = 1

    def add(self, patch: Patch, height_m: float) -> None:
        run = self.count // RUN_PATCHES
        self.count += 1
        if run % self.keep_every == 0:
            self.kept.append((run, patch, height_m))
        if len(self.kept) > MAX_PATCHES:
            self.keep_every *= 2
            self.kept = [view for view in self.kept if view[0] % self.keep_every == 0]


@dataclass(slots=True, eq=False)
class _TrackViews:
    number: int = 0
    first_frame: int = 0
    last_frame: int = 0
    frames: int = 0
    poor_frames: int = 0
    flaws: Counter[Flaw] = field(default_factory=Counter)
    whole: _Views = field(default_factory=_Views)
    usable: _Views = field(default_factory=_Views)  # partial ones too

    def see(self, seen: Observation, frame: int) -> None:
        if not self.frames:
            self.number, self.first_frame = seen.track, frame
        self.last_frame = frame
        self.frames += 1
        self.poor_frames += bool(seen.flaws)
        self.flaws.update(seen.flaws)
        if seen.patch is not None:
            for views in (self.usable,) if seen.flaws else (self.usable, self.whole):
                views.add(seen.patch, seen.height_m)

    @property
    def is_seen_whole(self) -> bool:
        return self.whole.count >= max(1, min(ENOUGH_WHOLE, self.usable.count / 2))

    @property
    def patches(self) -> list[Patch]:
        return [patch for _, patch, _ in (self.whole if self.whole.count >= ENOUGH_WHOLE else self.usable).kept]

    @property
    def height_m(self) -> float:
        return float(np.percentile([height_m for _, _, height_m in self.whole.kept or self.usable.kept], 80))

    def overlaps(self, other: "_TrackViews") -> bool:
        return self.first_frame <= other.last_frame and other.first_frame <= self.last_frame


def collect_sample(
    frames: Iterable[Frame | UnreadableFrame], bundle: Bundle, options: ObserverOptions, tracks: Collection[int] = ()
) -> Sample:
    """The good views of whoever is seen best, or of the given tracks. Its errors do not name the file."""
    observer = Observer(bundle, options)
    seen, unreadable = _follow(frames, observer, tracks)
    if absent := sorted(set(tracks) - {track.number for track in seen}):
        raise InputError(f"there is no track {absent[0]}; `depthid identify --summary` lists the tracks")
    # Someone who walks in full view is the subject, however long another sits half hidden behind them.
    has_whole = any(track.is_seen_whole for track in seen)
    views = {track: (track.whole if has_whole else track.usable).count for track in seen if track.usable.count}
    usable = sorted(views, key=lambda track: -views[track])
    if not usable:
        raise NoUsableViewError(_why_unusable(seen, options))
    if tracks:
        _refuse_overlap(usable)
    own = usable if tracks else _same_person(usable, views, bundle)
    own.sort(key=lambda track: track.first_frame)
    flaws = sum((track.flaws for track in own), Counter[Flaw]())
    return Sample(
        _thin([patch for track in own for patch in track.patches]),
        frames_seen=sum(track.frames for track in own),
        poor_frames=sum(track.poor_frames for track in own),
        main_flaw=max(flaws, key=flaws.__getitem__, default=None),
        other_people=sum(track not in own and track.frames >= PASSING_FRAMES for track in seen),
        unreadable_frames=unreadable,
        mounting_warnings=tuple(observer.warnings),
    )


def _follow(
    frames: Iterable[Frame | UnreadableFrame], observer: Observer, only: Collection[int]
) -> tuple[list[_TrackViews], int]:
    tracks: defaultdict[int, _TrackViews] = defaultdict(_TrackViews)
    unreadable = 0
    for index, frame in enumerate(frames):
        if isinstance(frame, UnreadableFrame):
            unreadable += 1
            continue
        for seen in observer.observe(frame, patches_for=only or "all").observations:
            if not only or seen.track in only:
                tracks[seen.track].see(seen, index)
        if len(tracks) > MAX_TRACKS:
            raise InputError(f"cannot tell whom to enrol among more than {MAX_TRACKS} tracks; choose with --track")
    return list(tracks.values()), unreadable


def _why_unusable(seen: list[_TrackViews], options: ObserverOptions) -> str:
    flaws = sum((track.flaws for track in seen), Counter[Flaw]())
    if flaws:
        return f"no view is good enough to enrol: the person is {FLAW_ADVICE[flaws.most_common(1)[0][0]]}"
    if seen:
        return "the person is in view too briefly to enrol"
    return nobody_found(options)


def _refuse_overlap(tracks: list[_TrackViews]) -> None:
    for index, track in enumerate(tracks):
        if other := next(filter(track.overlaps, tracks[:index]), None):
            raise InputError(f"tracks {other.number} and {track.number} are in view together, so they are two people")


def _same_person(usable: list[_TrackViews], views: Mapping[_TrackViews, int], bundle: Bundle) -> list[_TrackViews]:
    """The first track, and those that the model takes for the same person coming back."""
    subject, *others = usable
    own = [subject]
    if not others:
        return own
    person = EnrolledPerson("subject", embed_sample(bundle, subject.patches).templates())
    scorer = Scorer(Gallery(bundle.id, (person,)), bundle.manifest)
    for track in others:
        together = any(map(track.overlaps, own))
        if not together and _score(scorer, bundle, track) >= scorer.threshold:
            own.append(track)
        # A poor match alone proves nothing, since it may be the subject from another side. That track is left out.
        elif views[track] >= RIVAL_SHARE * views[subject] and (
            together or abs(track.height_m - subject.height_m) > SAME_HEIGHT_M
        ):
            raise InputError(
                f"cannot tell whom to enrol: {_describe(subject)} or {_describe(track)}. Record the person alone, or"
                " choose with --track; `depthid identify --video` shows the tracks"
            )
    return own


def _score(scorer: Scorer, bundle: Bundle, track: _TrackViews) -> float:
    return float(scorer.score([embed_sample(bundle, track.patches).probe(bundle.manifest)])[0, 0])


def _describe(track: _TrackViews) -> str:
    return f"track {track.number} ({track.height_m:.2f} m tall, frames {track.first_frame} to {track.last_frame})"


def _thin(patches: list[Patch]) -> list[Patch]:
    keep_every = -(-len(patches) // MAX_PATCHES)
    return [patch for index, patch in enumerate(patches) if index // RUN_PATCHES % keep_every == 0][:MAX_PATCHES]
