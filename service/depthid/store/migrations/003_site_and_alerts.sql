ALTER TABLE tokens ADD COLUMN expires_at_s REAL;
ALTER TABLE tokens ADD COLUMN hidden_sensors TEXT NOT NULL DEFAULT '[]'; -- JSON: those whose pictures it may not see

-- Samples that were learnt from sightings, and not enrolled by an operator.
CREATE TABLE learnt_samples (
    sample_id INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE
) STRICT;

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

ALTER TABLE events ADD COLUMN subject INTEGER;
ALTER TABLE corrections ADD COLUMN visit_id INTEGER; -- set when the operator chose a visit rather than a track
ALTER TABLE sensors ADD COLUMN placement TEXT; -- JSON; NULL while it is not on the plan
ALTER TABLE sensors ADD COLUMN placement_needs_review INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sensors ADD COLUMN paused_until_s REAL; -- NULL unless the pause ends by itself
ALTER TABLE sensors ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]'; -- JSON, as last reported

-- A zone without a sensor is on the plan.
ALTER TABLE zones RENAME COLUMN sensor TO required_sensor;
ALTER TABLE zones ADD COLUMN sensor TEXT;
UPDATE zones SET sensor = required_sensor;
ALTER TABLE zones DROP COLUMN required_sensor;

-- What an operator calls a sensor's view. It outlives the sensor, because history still needs the name.
CREATE TABLE rooms (sensor TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT;

CREATE TABLE plan_picture (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    layout TEXT NOT NULL, -- JSON
    png BLOB NOT NULL
) STRICT;

CREATE TABLE visits (
    visit_id INTEGER PRIMARY KEY,
    person_id TEXT REFERENCES people ON DELETE CASCADE,
    state TEXT NOT NULL,
    began_ms INTEGER NOT NULL,
    seen_ms INTEGER NOT NULL, -- the latest sighting, and so the end of one that is over
    is_open INTEGER NOT NULL,
    corrected INTEGER NOT NULL
) STRICT;

CREATE INDEX visits_by_time ON visits (began_ms, visit_id, seen_ms, is_open);
CREATE INDEX visits_by_person ON visits (person_id, began_ms, visit_id, seen_ms, is_open) WHERE person_id IS NOT NULL;
-- These two say how long before a window a visit that overlaps it can have begun.
CREATE INDEX visits_by_length ON visits (seen_ms - began_ms);
CREATE INDEX open_visits ON visits (began_ms) WHERE is_open;

-- In a room, which is a sensor's whole view, or in a zone.
CREATE TABLE stays (
    visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    number INTEGER NOT NULL,
    sensor TEXT,
    zone_id INTEGER,
    began_ms INTEGER NOT NULL,
    ended_ms INTEGER, -- NULL while it lasts
    PRIMARY KEY (visit_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE visit_tracks (
    visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    sensor TEXT NOT NULL,
    track INTEGER NOT NULL,
    PRIMARY KEY (visit_id, sensor, track)
) STRICT, WITHOUT ROWID;

CREATE INDEX visits_by_track ON visit_tracks (track, sensor);

-- When nobody could tell. Row 0 is the time before the history begins.
CREATE TABLE blind (
    blind_id INTEGER PRIMARY KEY,
    sensor TEXT, -- NULL for all of them
    reason TEXT NOT NULL,
    began_ms INTEGER NOT NULL,
    ended_ms INTEGER -- NULL while it lasts
) STRICT;

CREATE INDEX blind_by_end ON blind (ended_ms);

-- The rest works out blind time and visits from the events that are there.

INSERT INTO blind SELECT 0, NULL, 'no_history', 0, min(time_ms) FROM events;

INSERT INTO blind (sensor, reason, began_ms, ended_ms)
SELECT sensor, coalesce(reason, 'restart'), since_ms, time_ms FROM events WHERE type = 'gap' AND since_ms < time_ms;

INSERT INTO blind (sensor, reason, began_ms, ended_ms)
SELECT sensor, substr(type, length('sensor.') + 1), began_ms, coalesce(ended_ms, (
    SELECT CAST(1000 * min(time_s) AS INTEGER) FROM audit
    WHERE action = 'sensor.remove' AND detail = sensor AND 1000 * time_s > began_ms
))
FROM (
    SELECT sensor, type, lead(time_ms) OVER later AS ended_ms,
        iif(lag(type, 1, 'sensor.up') OVER later = 'sensor.up', coalesce(since_ms, time_ms), time_ms) AS began_ms
    FROM events WHERE type IN ('sensor.up', 'sensor.down', 'sensor.paused')
    WINDOW later AS (PARTITION BY sensor ORDER BY event_id)
)
WHERE type != 'sensor.up';

CREATE TEMP TABLE old_standing AS
SELECT json_extract(CAST(event AS TEXT), '$.sensor') AS sensor, json_extract(CAST(event AS TEXT), '$.track') AS track,
    CAST(round(1000 * json_extract(CAST(event AS TEXT), '$.time_s')) AS INTEGER) AS time_ms
FROM standing WHERE json_valid(CAST(event AS TEXT));

INSERT INTO marks SELECT 'recorded_through_ms', max(time_ms) FROM old_standing GROUP BY NULL;

CREATE TEMP TABLE old_tracks AS
SELECT track, sensor, min(time_ms) AS began_ms,
    max(min(time_ms), coalesce(
        max(coalesce(since_ms, time_ms)) FILTER (WHERE type = 'track.ended'), max(coalesce(since_ms, time_ms))
    )) AS seen_ms,
    max(type = 'person.unknown') AS is_stranger, max(type = 'person.arrived') AS has_arrival,
    max(mistaken OR reason IS 'corrected') AS corrected
FROM events WHERE track IS NOT NULL AND sensor IS NOT NULL GROUP BY track, sensor;

CREATE UNIQUE INDEX temp.old_tracks_by_id ON old_tracks (track, sensor);

UPDATE old_tracks SET seen_ms = max(seen_ms, saved.time_ms)
FROM (SELECT track, sensor, max(time_ms) AS time_ms FROM old_standing GROUP BY track, sensor) AS saved
WHERE (old_tracks.track, old_tracks.sensor) = (saved.track, saved.sensor);

-- Each change of a track's name. Its first is the first name that it got.
CREATE TEMP TABLE old_names AS
SELECT * FROM (
    SELECT *, lag(person_id) OVER (PARTITION BY track, sensor ORDER BY event_id) AS earlier_id
    FROM (
        SELECT event_id, track, sensor, time_ms, iif(type = 'person.retracted', NULL, person_id) AS person_id
        FROM events WHERE track IS NOT NULL AND type NOT IN ('person.left', 'zone.left') AND NOT mistaken
    )
)
WHERE person_id IS NOT earlier_id;

-- A track, or the part of one under one name. A first name counts from the track's start, and so does a correction.
CREATE TEMP TABLE old_spans AS
SELECT track, sensor, person_id, is_stranger, has_arrival, corrected,
    iif(is_first OR corrected, began_ms, min(time_ms, seen_ms)) AS began_ms,
    min(coalesce(next_ms, seen_ms), seen_ms) AS ended_ms
FROM (
    SELECT *, row_number() OVER later = 1 AS is_first, lead(time_ms) OVER later AS next_ms
    FROM old_tracks LEFT JOIN old_names USING (track, sensor)
    WINDOW later AS (PARTITION BY track, sensor ORDER BY event_id)
)
WHERE iif(corrected, next_ms IS NULL, is_first OR time_ms < min(coalesce(next_ms, seen_ms), seen_ms));

-- A person's spans make one visit, unless they had left in between or were away for over ten seconds.
CREATE TEMP TABLE old_parts AS
SELECT *, sum(person_id IS NULL OR covered_ms IS NULL OR began_ms - covered_ms > iif(has_arrival, 0, 10000))
    OVER (ORDER BY person_id, began_ms, span ROWS UNBOUNDED PRECEDING) AS visit_id
FROM (
    SELECT rowid AS span, *, iif(person_id IS NULL, NULL, max(ended_ms) OVER (
        PARTITION BY person_id ORDER BY began_ms, rowid ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )) AS covered_ms
    FROM old_spans
);

CREATE INDEX temp.old_parts_by_track ON old_parts (track, sensor);

INSERT INTO visits
SELECT visit_id, person_id,
    CASE WHEN person_id IS NOT NULL THEN 'known' WHEN max(is_stranger) THEN 'unknown' ELSE 'pending' END,
    min(began_ms), max(ended_ms), 0, max(corrected)
FROM old_parts GROUP BY visit_id;

INSERT OR IGNORE INTO visit_tracks SELECT visit_id, sensor, track FROM old_parts;

INSERT INTO stays
SELECT visit_id, row_number() OVER (PARTITION BY visit_id ORDER BY began_ms, zone_id) - 1, sensor, zone_id, began_ms, ended_ms
FROM (
    -- One room at a time, where sensors overlap.
    SELECT visit_id, sensor, NULL AS zone_id, max(began_ms, coalesce(covered_ms, 0)) AS began_ms, ended_ms
    FROM old_parts WHERE ended_ms > coalesce(covered_ms, 0)
    UNION ALL
    SELECT visit_id, NULL, zone_id, max(time_ms, began_ms), min(coalesce(left_ms, ended_ms), ended_ms)
    FROM (
        SELECT track, sensor, zone_id, type, time_ms,
            lead(coalesce(since_ms, time_ms)) OVER (PARTITION BY track, sensor, zone_id ORDER BY event_id) AS left_ms
        FROM events WHERE type IN ('zone.entered', 'zone.left')
    ) CROSS JOIN old_parts USING (track, sensor)
    WHERE type = 'zone.entered'
        AND (max(time_ms, began_ms) < min(coalesce(left_ms, ended_ms), ended_ms) OR (time_ms = began_ms AND time_ms = ended_ms))
);

DROP TABLE old_standing;
DROP TABLE old_tracks;
DROP TABLE old_names;
DROP TABLE old_spans;
DROP TABLE old_parts;
