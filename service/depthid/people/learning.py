"""Adding a sample from a sighting."""

from collections.abc import Sequence

from depthid.bundle.model import Bundle
from depthid.domain.observation import Patch
from depthid.people.gallery import read_gallery
from depthid.recognition.lessons import MAX_LEARNT, choose_lesson
from depthid.recognition.sample import embed_sample
from depthid.store import audit, samples
from depthid.store.database import Database

ACTOR = "learning"
REST_S = 8 * 3600.0  # after a lesson, so that one day's clothes cannot fill the person's places


def learn(
    database: Database, bundle: Bundle, person_id: str, sensor: str, runs: Sequence[Sequence[Patch]], now_s: float
) -> int | None:
    """Keep one of a track's runs as a learnt sample, if any is fit for it, and return its id."""
    embedded = [embed_sample(bundle, run) for run in runs]
    revision = database.gallery_revision()
    with database.read() as connection:
        gallery = read_gallery(connection, bundle)
        lessons_s = [each.recorded_at_s for each in samples.list_samples(connection, person_id) if each.learnt]
    is_resting = any(0 <= now_s - at_s < REST_S for at_s in lessons_s)
    lesson = None if is_resting else choose_lesson(embedded, person_id, gallery, bundle.manifest)
    if lesson is None:
        return None
    packed, views = samples.pack_patches(runs[lesson]), len(runs[lesson])
    with database.write() as connection:
        if database.gallery_revision() != revision:  # they may have been erased, or their samples changed
            return None
        sample_id = samples.add_sample(connection, person_id, packed, views, now_s, sensor)
        if sample_id is not None:
            samples.mark_learnt(connection, sample_id)
            samples.save_templates(connection, sample_id, bundle.id, embedded[lesson].templates())
            samples.delete_learnt(connection, person_id, keep_newest=MAX_LEARNT)
            audit.record(connection, ACTOR, "person.enrol", person_id, f"1 learnt sample, {views} views, from {sensor}")
    return sample_id
