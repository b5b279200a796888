ALTER TABLE tokens ADD COLUMN expires_at_s REAL;
ALTER TABLE tokens ADD COLUMN hidden_sensors TEXT NOT NULL DEFAULT '[]'; -- JSON: those whose pictures it may not see
