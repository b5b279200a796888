"""Whose scores have been falling: a new coat, a changed gait, lost weight or a moved sensor."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

import scipy  # loads scipy.stats on first use, which saves the API a second at each start

DAY_S = 86_400
MIN_DAYS = 4  # the fewest on which even a steady fall is unlikely to be chance
CHANCE = 0.05
HEADROOM_LOST = 0.25  # share of the way from the earlier scores down to the threshold; less is not worth a visit


@dataclass(frozen=True, slots=True)
class Fall:
    person_id: str
    earlier: float  # the median score over the first third of their days
    lately: float  # and over the last third
    days: int


def find_falls(sightings: Iterable[tuple[str, float, float]], threshold: float) -> list[Fall]:
    """From (person_id, time_s, score) of past visits. A day counts once, because its visits share an outfit."""
    scores: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for person_id, time_s, score in sightings:
        scores[person_id][int(time_s // DAY_S)].append(score)
    falls = []
    for person_id, by_day in scores.items():
        days = sorted(by_day)
        if len(days) < MIN_DAYS:
            continue
        daily = [median(by_day[day]) for day in days]
        third = len(days) // 3
        earlier, lately = median(daily[:third]), median(daily[-third:])
        matters = earlier - lately > HEADROOM_LOST * max(earlier - threshold, 0)
        if matters and scipy.stats.kendalltau(days, daily, alternative="less").pvalue < CHANCE:
            falls.append(Fall(person_id, earlier, lately, len(days)))
    return sorted(falls, key=lambda fall: fall.lately)
