"""Gives two people their own ids back, when they come out of a huddle or a shadow looking like each other."""

from depthid.vision.tracking.track import Track

RIVALS_FOR_S = 4.0  # after the last close call; only those who could have been confused are ever exchanged
CONVINCING = 3.0  # log-odds


def mend_mix_ups(people: list[Track], now_s: float) -> None:
    if not any(track.rivals or track.is_suspect for track in people):
        return
    best_odds, pair = CONVINCING, None
    for track in people:
        track.rivals = {
            rival: at_s for rival, at_s in track.rivals.items() if rival in people and now_s - at_s < RIVALS_FOR_S
        }
    leanings = {
        (track, rival): track.lately.preference(rival.usually, track.usually)
        for track in people
        for rival in track.rivals
    }
    for track in people:
        track.is_suspect = any(leanings[track, rival] > 1.0 for rival in track.rivals)
    for (track, rival), leaning in leanings.items():
        odds = leaning + leanings.get((rival, track), 0.0)
        if odds > best_odds:
            best_odds, pair = odds, (track, rival)
    if pair is not None:
        _exchange(*pair, now_s)


def _exchange(one: Track, other: Track, now_s: float) -> None:
    one.id, other.id = other.id, one.id
    one.usually, other.usually = other.usually, one.usually
    # Three people may have been mixed up in a ring, which takes a second exchange.
    for rival in {*one.rivals, *other.rivals}:
        for track in {one, other} - {rival}:
            track.rivals[rival] = rival.rivals[track] = now_s
