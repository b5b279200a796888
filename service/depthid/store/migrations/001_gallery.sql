-- Times are Unix seconds.

CREATE TABLE people (
    person_id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    created_at_s REAL NOT NULL
) STRICT;

CREATE TABLE samples (
    sample_id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    recorded_at_s REAL NOT NULL,
    sensor TEXT,
    frames INTEGER NOT NULL,
    patches BLOB NOT NULL -- last, so that reading the other columns never walks its overflow pages
) STRICT;

CREATE INDEX samples_by_person ON samples (person_id);

-- Derived from the samples: any row can be deleted, and is rebuilt when the gallery is next loaded.
CREATE TABLE templates (
    sample_id INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    bundle_id TEXT NOT NULL,
    width INTEGER NOT NULL,
    vectors BLOB NOT NULL, -- little-endian float32, in rows of `width`
    PRIMARY KEY (sample_id, bundle_id)
) STRICT;

CREATE TABLE calibrations (
    bundle_id TEXT PRIMARY KEY,
    threshold REAL NOT NULL,
    false_alarm_rate REAL NOT NULL,
    people INTEGER NOT NULL,
    created_at_s REAL NOT NULL
) STRICT;

-- Random rather than counted, so that a restored backup cannot repeat a value with other contents.
CREATE TABLE gallery_revision (revision INTEGER NOT NULL) STRICT;
INSERT INTO gallery_revision VALUES (random());

CREATE TRIGGER people_insert AFTER INSERT ON people BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER people_update AFTER UPDATE ON people BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER people_delete AFTER DELETE ON people BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER samples_insert AFTER INSERT ON samples BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER samples_update AFTER UPDATE ON samples BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER samples_delete AFTER DELETE ON samples BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER calibrations_insert AFTER INSERT ON calibrations BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER calibrations_update AFTER UPDATE ON calibrations BEGIN UPDATE gallery_revision SET revision = random(); END;
CREATE TRIGGER calibrations_delete AFTER DELETE ON calibrations BEGIN UPDATE gallery_revision SET revision = random(); END;
