"""Calibrating the threshold on the stored samples, and watching the scores of past visits."""

import time
from datetime import UTC, datetime

from depthid.bundle.model import Bundle
from depthid.people.drift import Fall, Silence, find_falls, find_silences
from depthid.people.gallery import embed_stored, threshold_in_force
from depthid.people.progress import Progress, unwatched
from depthid.recognition.calibration import SiteEstimate, SiteSample, estimate_threshold
from depthid.store.calibration import Calibration, nameless_times_s, read_calibration, save_calibration
from depthid.store.database import Database
from depthid.store.history import sighting_scores
from depthid.store.samples import list_samples


def estimate_site(
    database: Database, bundle: Bundle, false_alarm_rate: float, progress: Progress = unwatched
) -> SiteEstimate:
    """Work out the site's threshold, without putting it to use."""
    with database.read() as connection:
        stored = {sample.sample_id: sample for sample in list_samples(connection) if not sample.learnt}
        current = read_calibration(connection, bundle.id)
    samples = []
    for sample_id, embedded in embed_stored(database, bundle, progress(list(stored), "Replaying the samples")):
        sample = stored[sample_id]
        local_day = datetime.fromtimestamp(sample.recorded_at_s, UTC).astimezone().toordinal()
        samples.append(SiteSample(sample.person_id, local_day, embedded.templates(), embedded.passes(bundle.manifest)))
    return estimate_threshold(samples, bundle.manifest, false_alarm_rate, current.threshold if current else None)


def apply_estimate(database: Database, bundle: Bundle, estimate: SiteEstimate) -> None:
    """Put the threshold to use for this bundle, in a running service too."""
    calibration = Calibration(
        bundle.id, estimate.after.threshold, estimate.false_alarm_rate, estimate.people, time.time()
    )
    with database.write() as connection:
        save_calibration(connection, calibration)


def falling_scores(database: Database, bundle: Bundle) -> list[Fall]:
    """Judged on all the history that is kept of this bundle's scores."""
    with database.read() as connection:
        sightings = [each for each in sighting_scores(connection, bundle.id, since_s=0) if each[2] is not None]
        return find_falls(sightings, threshold_in_force(connection, bundle))


def silent_people(database: Database, bundle: Bundle) -> list[Silence]:
    with database.read() as connection:
        return find_silences(sighting_scores(connection, bundle.id, since_s=0), nameless_times_s(connection))
