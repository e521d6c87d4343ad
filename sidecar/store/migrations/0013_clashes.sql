-- +goose Up

-- Several different objects may be pushed under one UID, so an original is known by the name of its file.
-- The column clash says why the archive's object is not this one. It is empty until that is found.
-- The column restricted tells that the sender lacked the grant for cervigrams.
CREATE TABLE originals_by_name (
    archive             TEXT NOT NULL,
    sop_instance_uid    TEXT NOT NULL,
    study_instance_uid  TEXT NOT NULL,
    series_instance_uid TEXT NOT NULL,
    sop_class_uid       TEXT NOT NULL,
    patient             TEXT NOT NULL,
    name                TEXT NOT NULL PRIMARY KEY,
    size                BIGINT NOT NULL,
    announced           BOOLEAN NOT NULL,
    forwarded           BOOLEAN NOT NULL,
    checks              INTEGER NOT NULL,
    due_at              BIGINT NOT NULL,
    received_at         BIGINT NOT NULL,
    clash               TEXT NOT NULL,
    restricted          BOOLEAN NOT NULL
);
INSERT INTO originals_by_name
    SELECT archive, sop_instance_uid, study_instance_uid, series_instance_uid, sop_class_uid,
        patient, name, size, announced, forwarded, checks, due_at, received_at, '', FALSE
    FROM originals;
DROP TABLE originals;
ALTER TABLE originals_by_name RENAME TO originals;
CREATE INDEX originals_by_instance ON originals (sop_instance_uid, archive, name);
CREATE INDEX originals_by_turn ON originals (archive, announced, due_at);
CREATE INDEX originals_by_patient ON originals (patient);

-- The reports about cervigrams are counted apart, for the callers who may not see them.
CREATE INDEX reports_of_markings ON reports (archive, state) WHERE topic <> 'irma';
