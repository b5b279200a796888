"""History and the audit trail are erased at their set ages."""

import time

from depthid.config.api import HistorySettings
from depthid.store import audit, events
from depthid.store.database import Database

DAY_S = 86_400


def expire(database: Database, settings: HistorySettings) -> None:
    now_s = time.time()
    with database.write() as connection:
        audit.expire_audit(connection, now_s - settings.audit_retention_days * DAY_S)
    while True:
        with database.write() as connection:
            if events.expire_events(connection, now_s - settings.retention_days * DAY_S) < events.EXPIRY_BATCH:
                return
        time.sleep(0.15)  # SQLite has no queue of writers, and one that waits looks again only every 0.1 s
