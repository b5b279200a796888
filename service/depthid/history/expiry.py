"""History and the audit trail are erased at their set ages."""

import time

from depthid.config.api import HistorySettings
from depthid.store import audit, blind, events, visits
from depthid.store.database import Database

DAY_S = 86_400


def expire(database: Database, settings: HistorySettings) -> None:
    now_s = time.time()
    before_s = now_s - settings.retention_days * DAY_S
    with database.write() as connection:
        audit.expire_audit(connection, now_s - settings.audit_retention_days * DAY_S)
        blind.expire_blind(connection, before_s)
    while True:
        with database.write() as connection:
            has_more_events = events.expire_events(connection, before_s) == events.EXPIRY_BATCH
            has_more_visits = visits.expire_visits(connection, before_s) == visits.EXPIRY_BATCH
        if not (has_more_events or has_more_visits):
            return
        time.sleep(0.15)  # SQLite has no queue of writers, and one that waits looks again only every 0.1 s
