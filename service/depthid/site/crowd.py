"""All subjects, and how they are made, joined, parted and renamed, so that their visits keep in step."""

from collections.abc import Container
from dataclasses import replace

from depthid.domain.identity import State, Verdict
from depthid.domain.plan import Plan
from depthid.domain.timing import Timing
from depthid.site.following import UNJUDGED, FollowedSubject
from depthid.site.itinerary import Itinerary
from depthid.site.track import SensorTrack
from depthid.site.visits import VisitBook


class Crowd:
    def __init__(self, timing: Timing, first_id: int) -> None:
        self.timing = timing
        self.plan = Plan()
        self.next_id = first_id
        self.subjects: list[FollowedSubject] = []  # the oldest first; each stays for a while after its last track
        self.visits = VisitBook(timing, self.new_id)

    def new_id(self) -> int:
        self.next_id += 1
        return self.next_id - 1

    def owner(self, track: SensorTrack) -> FollowedSubject | None:
        """None for a track that its sensor cannot see, of someone who has been seen elsewhere since."""
        return next((subject for subject in self.subjects if track in subject.tracks), None)

    def before(self, sensor: str) -> list[FollowedSubject]:
        """Those with a track on this sensor."""
        return list({subject: None for subject in self.subjects for track in subject.tracks if track.sensor == sensor})

    def outline(self) -> object:
        """It changes whenever a subject is made, joined, parted or renamed."""
        return [(subject, subject.person_id, *subject.tracks) for subject in self.subjects]

    def begin(self, track: SensorTrack, now_s: float) -> FollowedSubject:
        subject_id, seen_s = self.new_id(), track.seen_s
        subject = FollowedSubject(subject_id, Itinerary(subject_id, seen_s, seen_s, now_s), track, seen_s, first=track)
        subject.verdict_since_s = subject.room_since_s = seen_s
        subject.attach(track)
        self.subjects.append(subject)
        self.visits.file(subject.itinerary, None)
        return subject

    def revive(self, track: SensorTrack, now_s: float) -> FollowedSubject:
        """A track that had been given up is back, and still is whoever it was."""
        subject = self.begin(track, now_s)
        subject.is_stranger = subject.itinerary.is_stranger = track.is_told_unknown and not track.told_person_id
        if person_id := track.told_person_id:
            subject.verdict = Verdict(State.KNOWN, person_id)
            subject.named_at_s = now_s
            self.rename(subject, person_id, now_s)
        return subject

    def part(self, subject: FollowedSubject, track: SensorTrack, now_s: float) -> None:
        """The track is somebody else."""
        subject.detach(track, is_witness=False)
        if track.key in subject.itinerary.tracks:
            subject.itinerary.tracks.remove(track.key)
        track.is_told_unknown, track.outlived, track.muted_name, track.parted_s = False, None, None, now_s
        if track.has_stumbled:
            track.move_on(now_s)
        self.begin(track, now_s).began_s = track.began_s  # if that was lately, it may yet carry on someone else

    def hand_over(self, subject: FollowedSubject, track: SensorTrack, now_s: float, doubt_s: float) -> None:
        """The track has been on another body for up to `doubt_s`. Its evidence is of both, so the first keeps none."""
        subject.lose(track, replace(track.begin_again(now_s, doubt_s), identity=None, outlived=None))
        track.moved_on_s = now_s
        self.begin(track, now_s)

    def join(self, older: FollowedSubject, younger: FollowedSubject) -> None:
        """They are one body. Their names must not be at odds."""
        self.subjects.remove(younger)
        if older.person_id and not younger.person_id and not older.in_sight and older.carried_from_s is None:
            older.carried_from_s = older.seen_s
        if younger.person_id and not older.person_id:
            self.visits.file(older.itinerary, younger.person_id)
            older.person_id, older.named_at_s = younger.person_id, younger.named_at_s
            older.verdict, older.verdict_since_s = younger.verdict, younger.verdict_since_s
        elif older.verdict.state is State.PENDING:
            older.verdict, older.verdict_since_s = younger.verdict, younger.verdict_since_s
        self.visits.withdraw(younger.itinerary)
        older.itinerary.absorb(younger.itinerary)
        if not older.in_sight:
            older.itinerary.be_in({}, is_lost=True)
            older.zones, older.lead, older.watched_since_s = younger.zones, younger.lead, younger.watched_since_s
            older.room_since_s = younger.room_since_s
        older.tracks += younger.tracks
        older.told_zones += younger.told_zones
        older.is_stranger = older.itinerary.is_stranger = (
            older.is_stranger or younger.is_stranger
        ) and not older.person_id
        older.is_pinned |= younger.is_pinned
        older.ruled_out |= younger.ruled_out
        if older.on_floor_since_s is None:
            older.on_floor_since_s = younger.on_floor_since_s
        if younger.fullest_ended:
            older.remember(younger.fullest_ended)

    def rename(
        self, subject: FollowedSubject, person_id: str | None, now_s: float, from_s: float | None = None
    ) -> None:
        """All that it has done was that person's doing, or only what it has done since `from_s`."""
        if person_id == subject.person_id:
            return
        if from_s is not None:
            before = subject.itinerary.cut(from_s, (track.key for track in subject.tracks))
            self.visits.file(before, subject.person_id)
        self.visits.file(subject.itinerary, person_id)
        subject.person_id, subject.named_at_s, subject.carried_from_s = person_id, now_s, None
        subject.is_stranger = subject.itinerary.is_stranger = subject.is_pinned = False

    def may_be_one(self, one: FollowedSubject, other: FollowedSubject) -> bool:
        """As far as their names go."""
        names = {each for subject in (one, other) for each in (subject.person_id, subject.verdict.person_id) if each}
        return len(names) < 2 and not names & (one.ruled_out | other.ruled_out)

    def keep_only(self, enrolled: Container[str]) -> None:
        for person_id in {visit.person_id for visit in self.visits.open if visit.person_id}:
            if person_id not in enrolled:
                self.visits.forget(person_id)
        for subject in list(self.subjects):
            subject.ruled_out = {person_id for person_id in subject.ruled_out if person_id in enrolled}
            for track in filter(None, (subject.lead, subject.first, subject.fullest_ended)):
                track.keep_only(enrolled)
            if subject.person_id and subject.person_id not in enrolled:
                self.subjects.remove(subject)
                for track in subject.tracks:
                    self.begin(track, subject.itinerary.followed_s)
            elif subject.verdict.person_id and subject.verdict.person_id not in enrolled:
                subject.verdict = UNJUDGED

    def let_go(self, now_s: float) -> None:
        self.subjects = [
            subject
            for subject in self.subjects
            if subject.tracks or now_s - subject.itinerary.followed_s < self.timing.leave_after_s
        ]
