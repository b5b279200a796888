CREATE TABLE profiles (
    person_id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    group_name TEXT,
    note TEXT,
    consent_date TEXT -- ISO 8601
) STRICT;

CREATE TABLE rules (
    rule_id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    person_id TEXT REFERENCES people ON DELETE CASCADE,
    terms TEXT NOT NULL, -- JSON: all else that the judge needs
    in_force_s REAL NOT NULL,
    enabled INTEGER NOT NULL,
    repeat_s REAL NOT NULL,
    keeps_clip INTEGER NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0 -- its alerts still need the name
) STRICT;

CREATE TABLE recipients (
    recipient_id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule_id INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    service TEXT NOT NULL,
    url TEXT NOT NULL -- a secret
) STRICT;

-- What the judge remembers. It is committed with the alerts, so that a restart neither loses nor repeats one.
CREATE TABLE rule_notes (
    rule_id INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    key TEXT NOT NULL,
    person_id TEXT REFERENCES people ON DELETE CASCADE,
    note TEXT NOT NULL, -- JSON
    PRIMARY KEY (rule_id, key)
) STRICT;

CREATE TABLE alerting (judged_event_id INTEGER NOT NULL, time_zone TEXT) STRICT;
INSERT INTO alerting SELECT coalesce(max(event_id), 0), NULL FROM events;

-- On its own, because a restore leaves it as it is.
CREATE TABLE arming (is_armed INTEGER NOT NULL, changed_s REAL, changed_by TEXT) STRICT;
INSERT INTO arming VALUES (1, NULL, NULL);

CREATE TABLE alerts (
    alert_id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule_id INTEGER REFERENCES rules ON DELETE SET NULL,
    kind TEXT NOT NULL,
    time_s REAL NOT NULL,
    began_s REAL NOT NULL,
    person_id TEXT REFERENCES people ON DELETE CASCADE,
    subject INTEGER,
    sensor TEXT,
    track INTEGER,
    zone_id INTEGER,
    count INTEGER,
    is_unsure INTEGER NOT NULL,
    repeats INTEGER NOT NULL DEFAULT 0,
    told_s REAL, -- its next repeat counts from here; NULL for one that a restore brought, which is never repeated
    acknowledged_s REAL,
    acknowledged_by TEXT
) STRICT;

CREATE INDEX alerts_by_time ON alerts (time_s);
CREATE INDEX alerts_by_rule ON alerts (rule_id);
CREATE INDEX alerts_by_person ON alerts (person_id) WHERE person_id IS NOT NULL;
CREATE INDEX open_alerts ON alerts (rule_id, person_id, sensor, kind, told_s) WHERE acknowledged_s IS NULL;

CREATE TABLE deliveries (
    alert_id INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    recipient_id INTEGER NOT NULL, -- 0 is MQTT; the row outlives its recipient
    service TEXT NOT NULL,
    is_due INTEGER NOT NULL DEFAULT 1,
    failures INTEGER NOT NULL DEFAULT 0, -- since it was last delivered
    error TEXT,
    delivered_s REAL,
    PRIMARY KEY (alert_id, recipient_id)
) STRICT;

CREATE INDEX due_deliveries ON deliveries (recipient_id, failures, alert_id) WHERE is_due;

CREATE TABLE alert_paths (
    alert_id INTEGER PRIMARY KEY REFERENCES alerts ON DELETE CASCADE,
    footsteps TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE clips (
    alert_id INTEGER PRIMARY KEY REFERENCES alerts ON DELETE CASCADE,
    sensor TEXT NOT NULL,
    began_s REAL NOT NULL,
    layout TEXT NOT NULL -- JSON: the frames' size and times
) STRICT;

-- A row for each body, so that someone who only stood by can be erased from another's clip.
CREATE TABLE clip_bodies (
    alert_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    track INTEGER NOT NULL,
    is_subject INTEGER NOT NULL,
    outlines BLOB NOT NULL, -- MessagePack: polygons by frame
    PRIMARY KEY (alert_id, track)
) STRICT;
