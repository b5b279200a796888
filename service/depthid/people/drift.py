"""Who is slipping out of reach, slowly or at once: a new coat, a wheelchair, lost weight or a moved sensor."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

import scipy  # loads scipy.stats on first use, which saves the API a second at each start

DAY_S = 86_400
MIN_DAYS = 4  # the fewest on which even a steady fall is unlikely to be chance
MIN_SILENT_DAYS = 3  # more than a weekend
CHANCE = 0.05
HEADROOM_LOST = 0.25  # share of the way from the earlier scores down to the threshold; less is not worth a visit


@dataclass(frozen=True, slots=True)
class Fall:
    person_id: str
    earlier: float  # the median score over the first third of their days
    lately: float  # and over the last third
    days: int


@dataclass(frozen=True, slots=True)
class Silence:
    person_id: str
    last_named_s: float
    days: int  # since then, on which somebody went unnamed
    usual_share: float  # of the days before, on which they were named


def find_silences(sightings: Iterable[tuple[str, float, float]], nameless_times_s: Iterable[float]) -> list[Silence]:
    """Regulars who have stopped being named while somebody nameless has been about.

    They leave no scores to fall. Being away looks the same, so the longest absence that they have shown is allowed.
    """
    nameless = {int(time_s // DAY_S) for time_s in nameless_times_s}
    named: dict[str, set[int]] = defaultdict(set)
    last_named_s: dict[str, float] = {}
    for person_id, time_s, _ in sightings:
        named[person_id].add(int(time_s // DAY_S))
        last_named_s[person_id] = max(time_s, last_named_s.get(person_id, time_s))
    watched = nameless.union(*named.values())
    silences = []
    for person_id, own in named.items():
        first, last = min(own), max(own)
        before = sorted(day for day in watched if first <= day <= last)
        places = [place for place, day in enumerate(before) if day in own]
        longest = max((later - earlier - 1 for earlier, later in itertools.pairwise(places)), default=0)
        since = sum(day > last for day in nameless)
        is_unlikely = (1 - len(own) / (len(before) + 1)) ** since < CHANCE
        if len(own) >= MIN_DAYS and since >= max(MIN_SILENT_DAYS, longest + 1) and is_unlikely:
            silences.append(Silence(person_id, last_named_s[person_id], since, len(own) / len(before)))
    return sorted(silences, key=lambda silence: -silence.days)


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
