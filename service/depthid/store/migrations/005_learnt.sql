-- Samples that were learnt from sightings, and not enrolled by an operator.
CREATE TABLE learnt_samples (
    sample_id INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE
) STRICT;
