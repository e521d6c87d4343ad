-- +goose Up

-- When each instance last changed or was deleted, so that every process can bring its indexes up to date.
-- A row outlives its instance and is never deleted, so the next revision is always one above the greatest.
-- An instance that has no row has not changed since this table was made.
CREATE TABLE revisions (
    instance BIGINT PRIMARY KEY,
    kind     TEXT NOT NULL,
    revision BIGINT NOT NULL
);
INSERT INTO revisions SELECT instance, 'cervigram', revision FROM cervigram_revisions;
CREATE INDEX revisions_by_revision ON revisions (revision);
CREATE INDEX revisions_by_kind ON revisions (kind, revision);
DROP TABLE cervigram_revisions;
DROP TABLE cervigram_clock;

-- What has become of a report's image since the report was last known to be true: empty, changed or deleted.
ALTER TABLE reports ADD COLUMN standing TEXT NOT NULL DEFAULT '';
UPDATE reports SET standing = 'deleted' WHERE NOT EXISTS
    (SELECT 1 FROM instances i WHERE i.sop_instance_uid = reports.image_uid AND i.archive = reports.archive);
