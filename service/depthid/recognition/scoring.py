"""The numerical heart of recognition: what a template is, and how like it a probe is."""

import msgspec
import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats
from depthid.domain.identity import Gallery


def make_templates(states: Floats, attention: Floats) -> Floats:
    """One sample's (T, E) states and (T,) RTA weights to its (K, E) templates.

    Templates are stored, so a change here needs a migration that empties their table.
    """
    return _unit((attention + 1e-6)[None] @ states)


class Scorer:
    """Compares probes with one gallery, in time linear in its templates."""

    def __init__(self, gallery: Gallery, manifest: Manifest) -> None:
        self.person_ids = tuple(person.person_id for person in gallery.people)
        threshold = manifest.rule.threshold_for(len(gallery.people)) if gallery.threshold is None else gallery.threshold
        self.rule = msgspec.structs.replace(manifest.rule, threshold=threshold)
        blocks = [person.templates for person in gallery.people]
        counts = np.array([len(block) for block in blocks], np.intp)
        self._first_rows = np.cumsum(counts) - counts
        self._templates = None
        if blocks:
            # The mean averages out one sample's chance errors; what is left of each keeps its outfit and mounting.
            templates, share = np.concatenate(blocks), self.rule.pooling
            means = _unit(np.add.reduceat(templates, self._first_rows))
            self._templates = _unit((1 - share) * templates + share * means.repeat(counts, axis=0))

    def score(self, probes: Floats) -> Floats:
        """(N, E) weighted means of states to (N, P) similarities, in the order of `person_ids`."""
        if self._templates is None:
            return np.empty((len(probes), 0), np.float32)
        return np.maximum.reduceat(_unit(probes) @ self._templates.T, self._first_rows, axis=1)


def _unit(rows: Floats) -> Floats:
    units: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return units
