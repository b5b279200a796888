"""What a template is, and how one person's templates become the looks that tracks are compared with."""

from collections.abc import Callable

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.domain.identity import EnrolledPerson
from depthid.recognition.evidence import LEAST_WEIGHT, steadiness

Agreement = Callable[[Floats], Mask]  # (K, E) templates to (K, K): whether each two may be of one person


def make_templates(states: Floats, attention: Floats) -> Floats:
    """One sample's (T, E) states and (T,) RTA weights to its (K, E) templates, each as long as its views are good.

    Templates are stored, so a change that old ones do not survive needs a migration that empties their table.
    """
    agreements = (states[1:] * states[:-1]).sum(axis=1).tolist()
    weights = (attention + LEAST_WEIGHT) * [steadiness(), *map(steadiness, agreements)]
    gate = np.sqrt(np.average(attention, weights=weights).clip(LEAST_WEIGHT**2, 1))
    return np.asarray(unit(weights[None] @ states) * gate, np.float32)


def trusted_groups(agrees: Mask) -> list[Mask]:
    """A person's samples, in groups that resemble each other.

    A sample that resembles no other is in none, for it may be of someone else. If that leaves nothing, the first is
    trusted.
    """
    reach = agrees | np.eye(len(agrees), dtype=bool)
    while not np.array_equal(wider := reach @ reach, reach):
        reach = wider
    groups = [row for first, row in enumerate(reach) if row.argmax() == first and row.sum() > 1]
    return groups or [reach[0]]


def looks_of(person: EnrolledPerson, agreement: Agreement, pooling: float) -> Floats:
    """(L, E) unit rows. Those of enrolled samples are the same whatever has been learnt."""
    templates = person.templates
    groups = [templates[group] for group in trusted_groups(agreement(templates))] if len(templates) > 1 else [templates]
    # The mean averages out one sample's chance errors; what is left of each keeps its outfit and mounting.
    looks = [(1 - pooling) * unit(group) + pooling * centre(group) for group in groups]
    if person.learnt is not None:
        looks.append(unit(person.learnt) + centre(person.learnt) + centre(np.concatenate(groups)))
    return unit(np.concatenate(looks))


def centre(templates: Floats) -> Floats:
    """(1, E)"""
    return unit(templates.sum(axis=0, keepdims=True))


def unit(rows: Floats) -> Floats:
    units: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return units
