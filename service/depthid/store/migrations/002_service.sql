CREATE TABLE events (
    event_id INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    time_ms INTEGER NOT NULL,
    sensor TEXT,
    track INTEGER,
    person_id TEXT REFERENCES people ON DELETE CASCADE,
    zone_id INTEGER,
    score REAL,
    visitor TEXT,
    since_ms INTEGER,
    reason TEXT,
    bundle_id TEXT, -- of the score
    mistaken INTEGER NOT NULL DEFAULT 0 -- an operator said that the track was someone else
) STRICT;

-- A search merges one run for each type, so every index has the type before the time. A zone nearly always has one
-- sensor, so that filter needs no index of its own: the trailing columns let it be tested without reading the row.
CREATE INDEX events_by_type ON events (type, time_ms);
CREATE INDEX events_by_sensor ON events (sensor, type, time_ms);
CREATE INDEX events_by_zone ON events (zone_id, type, time_ms, event_id, sensor) WHERE zone_id IS NOT NULL;
CREATE INDEX events_by_person ON events (person_id, type, time_ms) WHERE person_id IS NOT NULL;
CREATE INDEX events_by_person_sensor ON events (person_id, sensor, type, time_ms) WHERE person_id IS NOT NULL;
CREATE INDEX events_by_person_zone ON events (person_id, zone_id, type, time_ms, event_id, sensor)
    WHERE person_id IS NOT NULL AND zone_id IS NOT NULL;
CREATE INDEX events_by_track ON events (track, sensor) WHERE track IS NOT NULL;

-- The events that still hold, written with each commit of new ones, so that a restart announces nothing twice.
CREATE TABLE standing (
    person_id TEXT REFERENCES people ON DELETE CASCADE,
    event BLOB NOT NULL -- JSON
) STRICT;

-- Waiting for the service to apply them to a track that may still be in view.
CREATE TABLE corrections (
    correction_id INTEGER PRIMARY KEY AUTOINCREMENT,
    sensor TEXT NOT NULL,
    track INTEGER NOT NULL,
    person_id TEXT REFERENCES people ON DELETE CASCADE
) STRICT;

CREATE TABLE sensors (
    name TEXT PRIMARY KEY,
    paused INTEGER NOT NULL DEFAULT 0,
    ignored TEXT NOT NULL DEFAULT '[]', -- JSON polygons
    needs_review INTEGER NOT NULL DEFAULT 0,
    knocked_at_s REAL -- on the bus's clock; only tells one knock from the next
) STRICT;

CREATE TABLE zones (
    zone_id INTEGER PRIMARY KEY AUTOINCREMENT,
    sensor TEXT NOT NULL,
    name TEXT NOT NULL,
    polygon TEXT NOT NULL, -- JSON
    removed INTEGER NOT NULL DEFAULT 0 -- history still needs the name
) STRICT;

CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    created_at_s REAL NOT NULL
) STRICT;

CREATE TABLE sessions (
    digest BLOB PRIMARY KEY,
    token_name TEXT REFERENCES tokens ON DELETE CASCADE, -- NULL for the token in the configuration
    expires_at_s REAL NOT NULL
) STRICT;

CREATE TABLE audit (
    audit_id INTEGER PRIMARY KEY AUTOINCREMENT,
    time_s REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    person_id TEXT, -- outlives the person, as proof of the erasure
    detail TEXT
) STRICT;

-- People who are deleted, but whose bytes may still be somewhere.
CREATE TABLE erasures (
    person_id TEXT PRIMARY KEY,
    obstacle TEXT -- why the latest attempt did not finish
) STRICT;

CREATE TABLE marks (key TEXT PRIMARY KEY, value ANY NOT NULL) STRICT;
