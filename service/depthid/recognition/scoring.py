"""How well probes fit the people of one gallery, normalised by how alike those people look."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats, Mask
from depthid.domain.identity import Gallery, Match
from depthid.recognition.decision import log_ratio_to_name
from depthid.recognition.evidence import Probe
from depthid.recognition.looks import centre, looks_of, unit
from depthid.recognition.odds import EVIDENCE, PERSON, SITE, WHOLE_VIEWS, Curve, Doubles, as_matrix, fisher

BEST_FEW = 5
UNLIKE_AT = -1.0  # the log ratio below which two samples are taken to show different people
USUAL_SPREAD, USUAL_SPREAD_PAIRS = 0.2, 5
LEAST_Z = 0.05
GATE, STEEPNESS, NOVELTY = 0, -2, -1  # among a probe's traits


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """One probe against everyone, in the order of `person_ids`."""

    person_ids: tuple[str, ...]
    scores: Doubles  # the similarity that whole views of an ordinary member of this gallery would need, to be as sure
    log_ratios: Doubles

    def matches(self) -> tuple[Match, ...]:
        best = np.lexsort((-self.scores, -self.log_ratios))[:BEST_FEW]
        people = (self.person_ids[place] for place in best.tolist())
        return tuple(map(Match, people, self.log_ratios[best].tolist(), self.scores[best].tolist()))


class Scorer:
    """Compares probes with one gallery, in time linear in its templates. A name needs a score of about `threshold`."""

    def __init__(self, gallery: Gallery, manifest: Manifest) -> None:
        rule, people = manifest.rule, gallery.people
        self.person_ids = tuple(person.person_id for person in people)
        weights = as_matrix(rule.weights)
        self._to_name = log_ratio_to_name(len(people))
        centres = np.concatenate([centre(each.templates) for each in people]) if people else np.zeros((0, 1), "f")
        self.site, self.kin = _survey(centres)
        self._site_terms, self._evidence_weights = self.site @ weights[SITE], weights[EVIDENCE]
        self._crowd_weight, kin_weight = weights[PERSON, 0].tolist()
        self._kin_shift, self._mean_kin = kin_weight * self.kin, float(self.kin.mean()) if people else 0.0

        # Not the mean, or enrolling two look-alikes would ease a set threshold for everyone else.
        self._ordinary = float(np.quantile(self.kin, 0.25)) * (self._crowd_weight + kin_weight) if people else 0.0
        self._fitted_z = max(float(self._curve(WHOLE_VIEWS, self._ordinary).z_at(self._to_name)), LEAST_Z)
        self.models_threshold = rule.threshold_for(len(people)) if rule.binding else round(math.tanh(self._fitted_z), 4)
        self.threshold = self.models_threshold if gallery.threshold is None else gallery.threshold
        self._scale = self._fitted_z / max(float(fisher(self.threshold)), LEAST_Z)
        # Which samples are trusted does not depend on a calibration, which is itself worked out from those.
        self._models_scale = self._fitted_z / max(float(fisher(self.models_threshold)), LEAST_Z)

        blocks = [looks_of(person, self.agreement, rule.pooling) for person in people]
        counts = np.array([len(block) for block in blocks], np.intp)
        self._first_rows = np.cumsum(counts) - counts
        self._looks = np.concatenate(blocks) if blocks else None
        self._owners = np.repeat(np.arange(len(people)), counts)

    def compare(self, probes: Sequence[Probe]) -> list[Comparison]:
        z, traits, crowd = self.circumstances(probes)
        curve = self._curve(traits[:, None], self._crowd_weight * crowd + self._kin_shift)
        scores = np.tanh(z * self._fitted_z / np.maximum(curve.z_at(self._to_name), LEAST_Z))
        return [Comparison(self.person_ids, *row) for row in zip(scores, curve.log_ratio(z * self._scale), strict=True)]

    def score(self, probes: Sequence[Probe]) -> Doubles:
        """(N, P), in the order of `person_ids`."""
        return np.array([comparison.scores for comparison in self.compare(probes)])

    def nearest(self, probe: Probe) -> str | None:
        """Whom it resembles most, by the plain cosine."""
        return None if self._looks is None else self.person_ids[self._owners[(self._looks @ probe.direction).argmax()]]

    def circumstances(self, probes: Sequence[Probe]) -> tuple[Doubles, Doubles, Doubles]:
        """(N, P) similarities on Fisher's scale, then what `odds` lists: (N, 6) of evidence, and the (N, P) crowd."""
        traits, people = np.array([probe.traits for probe in probes]), len(self.person_ids)
        if self._looks is None:
            return np.zeros((len(probes), 0)), traits, np.zeros((len(probes), 0))
        directions = np.array([probe.direction for probe in probes])
        similarities = np.maximum.reduceat(directions @ self._looks.T, self._first_rows, axis=1)
        crowd = (similarities.sum(axis=1, keepdims=True) - similarities) / people
        # The least crowd leaves out the best match, who may be the person themselves.
        traits[:, NOVELTY] = np.maximum(self._mean_kin - crowd.min(axis=1), 0)
        return fisher(similarities), traits, crowd

    def agreement(self, templates: Floats) -> Mask:
        """(K, K): whether each two templates may be of one person. Poor ones get the benefit of the doubt."""
        gates = np.linalg.norm(templates, axis=1)
        traits = np.tile(WHOLE_VIEWS, (len(gates), len(gates), 1))
        traits[..., GATE] = np.minimum.outer(gates, gates).clip(max=WHOLE_VIEWS[GATE])
        return self._between(unit(templates) @ unit(templates).T, traits) >= UNLIKE_AT

    def log_ratio_between(self, one: Probe, other: Probe) -> float:
        """That two runs of views show one person, whether enrolled or not."""
        poorer = min(one, other, key=lambda probe: probe.traits[GATE])
        return float(self._between(one.direction @ other.direction, poorer.traits))

    def _between(self, similarities: Floats, traits: Doubles) -> Doubles:
        return self._curve(traits, self._ordinary).log_ratio(fisher(similarities) * self._models_scale)

    def _curve(self, traits: Doubles, pivot_shift: Doubles | float) -> Curve:
        return Curve.of(self._site_terms + traits @ self._evidence_weights, pivot_shift)


def _survey(centres: Floats) -> tuple[Doubles, Doubles]:
    """The site's circumstances and each person's kin, from (P, E) unit rows, without comparing every pair.

    Means count the person themselves as 0, so that a few people move them only part of the way.
    """
    people = len(centres)
    if people < 2:
        return np.array([1.0, 0.0, USUAL_SPREAD, 1.0]), np.zeros(people)
    rows = centres.astype(np.float64)
    own = np.square(rows).sum(axis=1)
    kin = (rows @ rows.sum(axis=0) - own) / people
    pairs, mean = math.comb(people, 2), kin.sum() / (people - 1)
    squares = (np.square(rows.T @ rows).sum() - own @ own) / 2 - pairs * mean**2
    variance = (max(squares, 0) / max(1 - mean, 0.1) ** 2 + USUAL_SPREAD**2 * USUAL_SPREAD_PAIRS) / (
        pairs - 1 + USUAL_SPREAD_PAIRS
    )
    return np.array([1.0, max(kin.mean(), 0) ** 2, min(math.sqrt(variance), 2 * USUAL_SPREAD), 1 / people]), kin
