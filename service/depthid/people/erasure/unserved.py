"""`forget` from outside the service: wait for the service to do it or, if none is running, do it here."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from depthid.bundle.model import DEFAULT_BUNDLE
from depthid.bus import BusError
from depthid.bus.connecting import redis_bus
from depthid.config import Settings
from depthid.domain.identity import Gallery
from depthid.domain.messages import GalleryUpdate, WorkerStatus
from depthid.people.editing import not_enrolled
from depthid.people.erasure import erasing
from depthid.people.erasure.erasing import EraseCopies
from depthid.people.erasure.roll_call import GONE_S, RollCall
from depthid.store import erasures
from depthid.store.claim import claim
from depthid.store.database import Database
from depthid.store.marks import read_mark, set_mark
from depthid.store.people import Person, find_person, names_by_id


def note_destinations(database: Database, settings: Settings) -> None:
    """Record where a service sends people's data, less the passwords, for a `forget` that has no configuration."""
    redis_url = None
    if settings.redis.url:
        parts = urlsplit(settings.redis.url.get_secret_value())
        user = f"{parts.username}@" if parts.username else ""
        redis_url = f"{parts.scheme}://{user}{parts.netloc.rpartition('@')[2]}{parts.path}"
        if numbers := parse_qs(parts.query).get("db"):  # any other option may be a secret
            redis_url += f"?db={numbers[0]}"
    broker = settings.mqtt.model_dump_json(exclude={"password"}) if settings.mqtt.host else None
    with database.write() as connection:
        set_mark(connection, "redis_url", redis_url)
        set_mark(connection, "mqtt", broker)
        set_mark(connection, "model", str(settings.model.resolve()) if settings.model else None)


def whom_to_forget(database: Database, name: str) -> Person | None:
    """None if the name is gone but an erasure is unfinished: that may be this person's, cut short by a kill."""
    with database.read() as connection:
        person = find_person(connection, name)
        if person or erasures.unfinished_erasures(connection):
            return person
    raise not_enrolled(name)


def models_in_use(database: Database, settings: Settings) -> list[Path]:
    with database.read() as connection:
        served = read_mark(connection, "model")
    return [Path(folder).resolve() for folder in (settings.model, served) if folder] or [DEFAULT_BUNDLE]


def finish_erasures(database: Database, settings: Settings, *elsewhere: EraseCopies) -> None:
    """Raises UnfinishedError unless every erasure that has begun ends. `elsewhere` clear the broker and backups."""
    has_tried = False

    def stand_in_for_service() -> None:
        nonlocal has_tried
        if not has_tried and (lock := claim(settings.data)):
            has_tried = True
            try:
                _erase_copies(database, settings, elsewhere)
            finally:
                lock.release()

    erasing.wait_until_erased(database, stand_in_for_service)


def _erase_copies(database: Database, settings: Settings, elsewhere: Iterable[EraseCopies]) -> None:
    with database.read() as connection:
        person_ids = list(erasures.unfinished_erasures(connection))
    steps = (
        partial(erasures.scrub, database),
        partial(_erase_from_redis, database, settings),
        *(partial(erase, person_ids) for erase in elsewhere),
    )
    erasing.attempt(database, person_ids, steps)


def _erase_from_redis(database: Database, settings: Settings) -> None:
    revision = database.gallery_revision()
    with database.read() as connection:
        noted_url, enrolled = read_mark(connection, "redis_url"), names_by_id(connection)
    bus = redis_bus(settings.redis, noted_url)
    if bus is None:
        return
    with closing(bus):
        bus.check()
        # What is retained is thinned rather than loaded anew, because this command may not have the service's model.
        retained = [each.gallery for each in bus.subscribe(GalleryUpdate).read(0) if isinstance(each, GalleryUpdate)]
        gallery = retained[-1] if retained else Gallery(bundle_id="unknown")
        people = tuple(person for person in gallery.people if person.person_id in enrolled)
        statuses, workers = bus.subscribe(WorkerStatus), RollCall()
        bus.publish(GalleryUpdate(revision, replace(gallery, people=people)))
        deadline_s = time.monotonic() + 2 * GONE_S
        while not workers.all_hold(revision):
            if time.monotonic() > deadline_s:
                raise BusError("an identity worker still holds the old gallery; restart it")
            for status in statuses.read(0.2):
                if isinstance(status, WorkerStatus):
                    workers.hear(status)
        bus.purge()
