-- +goose Up

-- The objects that were pushed to Akin and that their archive is not yet seen to hold.
CREATE TABLE originals (
    archive             TEXT NOT NULL,
    sop_instance_uid    TEXT NOT NULL,
    study_instance_uid  TEXT NOT NULL,
    series_instance_uid TEXT NOT NULL,
    sop_class_uid       TEXT NOT NULL,
    patient             TEXT NOT NULL,
    name                TEXT NOT NULL UNIQUE,
    size                BIGINT NOT NULL,
    announced           BOOLEAN NOT NULL,
    forwarded           BOOLEAN NOT NULL,
    checks              INTEGER NOT NULL,
    due_at              BIGINT NOT NULL,
    received_at         BIGINT NOT NULL,
    PRIMARY KEY (sop_instance_uid, archive)
);
CREATE INDEX originals_by_turn ON originals (archive, announced, due_at);
CREATE INDEX originals_by_patient ON originals (patient);
