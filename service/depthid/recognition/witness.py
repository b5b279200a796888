"""One track's evidence, watched for the moment at which the track starts to follow another body."""

import math
from collections import Counter, deque

from depthid.bundle.manifest import Manifest
from depthid.domain.identity import Likelihoods, Match, Reason
from depthid.domain.observation import Flaw, Observation, Posture
from depthid.recognition.decision import decide
from depthid.recognition.evidence import Evidence, Glimpse, Grade, Probe
from depthid.recognition.scoring import STEEPNESS, Comparison, Scorer

LATELY_S = 1.2  # of views, which are compared with all that came before
MIN_LATELY = 2
CHECK_EVERY_S = 0.25
DOUBT_S = 3.0  # after a track was hidden or beside another
# The log ratio of "the same body" below which it is another: after doubt, and for whole views without any.
SWAPPED_AT = -2.0, -3.5
UPRIGHT = 0.8  # of the greatest height seen. Nobody is taken for someone else because they have sat down
FROM_ABOVE = 0.6  # the steepness beyond which head and shoulders hide the rest
AMPLE_S = 0.5  # of whole views, after which lesser ones no longer count against the evidence's kind


class Witness:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._evidence = Evidence(manifest)
        self._lately: deque[tuple[Glimpse, Probe]] = deque()  # each with the probe as it stood after that view
        self._checked_s = self._doubted_s = -math.inf
        self._lack = Reason.JUST_SEEN
        self._lacks = Counter[Reason]()  # of the views that were not whole
        self._breaks = 0
        self._tallest_m = 0.0
        self.probe: Probe | None = None

    def doubt(self, now_s: float) -> None:
        """The tracker could have changed bodies just now."""
        self._doubted_s = now_s

    def notice(self, seen: Observation) -> None:
        """A frame that gave no embedding still says why."""
        if self.probe is None:
            self._lack = _lack_of(seen) or Reason.JUST_SEEN

    def has_other_lack(self, given: Likelihoods) -> bool:
        """Whether a track without evidence now lacks it for another reason than was `given`."""
        return self.probe is None and self._lack is not given.shortfall

    def see(self, glimpse: Glimpse, seen: Observation, scorer: Scorer) -> None:
        if self._lately and glimpse.at_s < self._lately[-1][0].at_s:  # the clock was reset
            self._lately.clear()
            self._checked_s = self._doubted_s = -math.inf
        self._add(glimpse)
        if glimpse.grade is not Grade.WHOLE:
            lack = _lack_of(seen) or (Reason.POOR_VIEW if glimpse.grade is Grade.POOR else Reason.PARTLY_HIDDEN)
            self._lacks[lack] += 1
            self._lack = max(lack, self._lack, key=self._lacks.__getitem__)
        self._tallest_m = max(self._tallest_m, seen.height_m)
        is_upright = not _is_down(seen) and (glimpse.grade is Grade.WHOLE or seen.height_m >= UPRIGHT * self._tallest_m)
        if is_upright and glimpse.at_s - self._checked_s >= CHECK_EVERY_S:
            self._checked_s = glimpse.at_s
            if self._has_swapped(scorer):
                newest = [each for each, _ in self._lately][len(self._lately) // 2 + 1 :]
                self._evidence, self._breaks = Evidence(self._manifest), self._breaks + 1
                self._lately.clear()
                for each in newest:
                    self._add(each)

    def likelihoods(self, matches: tuple[Match, ...], enrolled: int) -> Likelihoods:
        rule, seen_s = self._manifest.rule, sum(self._evidence.seen_s)
        if self.probe is None:
            return Likelihoods(enrolled=enrolled, shortfall=self._lack)
        is_ample = self._evidence.seen_s[Grade.WHOLE] >= min(AMPLE_S, seen_s)
        lack = Reason.PARTLY_HIDDEN if self.probe.traits[STEEPNESS] > FROM_ABOVE else None if is_ample else self._lack
        shortfall = Reason.JUST_SEEN if seen_s < rule.min_evidence_s else lack
        # With nobody enrolled, there is nobody to mistake for a stranger.
        watched_s = self._evidence.watched_s if enrolled else seen_s
        ripe = watched_s >= max(rule.min_evidence_s, rule.patience_s)
        appearance = self.probe.direction.astype("<f2").tobytes()
        return Likelihoods(matches, enrolled, self._evidence.worth_s, shortfall, ripe, self._breaks, appearance)

    def _add(self, glimpse: Glimpse) -> None:
        self._evidence.add(glimpse)
        self.probe = self._evidence.probe()
        self._lately.append((glimpse, self.probe))
        while len(self._lately) > MIN_LATELY + 1 and glimpse.at_s - self._lately[1][0].at_s >= LATELY_S:
            self._lately.popleft()

    def _has_swapped(self, scorer: Scorer) -> bool:
        (last_before, before), *later = self._lately
        if len(later) < MIN_LATELY or later[-1][0].at_s - last_before.at_s < LATELY_S:
            return False
        lately = Evidence(self._manifest, (glimpse for glimpse, _ in later))
        is_doubted = later[-1][0].at_s - self._doubted_s <= DOUBT_S
        if sum(lately.seen_s[: Grade.POOR if is_doubted else Grade.PARTIAL]) < 0.75 * sum(lately.seen_s):
            return False
        if scorer.log_ratio_between(before, now := lately.probe()) < SWAPPED_AT[not is_doubted]:
            return True
        # Look-alikes pass for each other, but each fits their own samples better.
        if scorer.nearest(before) == scorer.nearest(now):
            return False
        names = set(map(_name_of, scorer.compare([before, now])))
        return None not in names and len(names) == 2


def _name_of(comparison: Comparison) -> str | None:
    return decide([Likelihoods(comparison.matches(), len(comparison.person_ids), shortfall=None)]).person_id


def is_partial(seen: Observation) -> bool:
    return _lack_of(seen) is not None


def _is_down(seen: Observation) -> bool:
    return seen.posture not in (None, Posture.STANDING)


def _lack_of(seen: Observation) -> Reason | None:
    if Flaw.MERGED in seen.flaws:
        return Reason.WITH_OTHERS
    if _is_down(seen):
        return Reason.POSTURE
    if Flaw.TOO_FAR in seen.flaws:
        return Reason.TOO_FAR
    return Reason.PARTLY_HIDDEN if seen.flaws else None
