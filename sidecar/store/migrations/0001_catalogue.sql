-- +goose Up

-- Narrow, because the search index is loaded from it at every start.
CREATE TABLE instances (
    id                  INTEGER PRIMARY KEY AUTOINCREMENT,
    archive             TEXT NOT NULL,
    sop_instance_uid    TEXT NOT NULL,
    study_instance_uid  TEXT NOT NULL,
    archive_id          TEXT NOT NULL,
    kind                TEXT NOT NULL,
    modality            TEXT NOT NULL,
    study_date          TEXT NOT NULL,
    patient             TEXT NOT NULL,
    code                TEXT NOT NULL,
    confidence          DOUBLE PRECISION NOT NULL,
    disputed            BOOLEAN NOT NULL,
    corrected           BOOLEAN NOT NULL,
    model               TEXT NOT NULL,
    encoder             TEXT NOT NULL,
    signature_version   INTEGER NOT NULL,
    search_key          BLOB NOT NULL,
    UNIQUE (sop_instance_uid, archive)
);
CREATE INDEX instances_by_archive_id ON instances (archive, archive_id);
CREATE INDEX instances_by_kind ON instances (kind, corrected);
CREATE INDEX instances_by_patient ON instances (patient);
CREATE INDEX instances_by_study ON instances (study_instance_uid);

CREATE TABLE records (
    instance BIGINT PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    record   TEXT NOT NULL
);

CREATE TABLE signatures (
    instance  BIGINT PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    detail    BLOB,
    embedding BLOB,
    belief    BLOB
);

-- The outbox, and the memory of what was sent. A report outlives its image.
CREATE TABLE reports (
    id                  INTEGER PRIMARY KEY AUTOINCREMENT,
    archive             TEXT NOT NULL,
    image_uid           TEXT NOT NULL,
    patient             TEXT NOT NULL,
    topic               TEXT NOT NULL,
    statement           TEXT NOT NULL,
    study_instance_uid  TEXT NOT NULL,
    series_instance_uid TEXT NOT NULL,
    sop_instance_uid    TEXT NOT NULL,
    sop_class_uid       TEXT NOT NULL,
    predecessor_uid     TEXT NOT NULL,
    object              BLOB NOT NULL,
    state               TEXT NOT NULL,
    attempts            INTEGER NOT NULL,
    error               TEXT NOT NULL,
    due_at              BIGINT NOT NULL,
    created_at          BIGINT NOT NULL,
    UNIQUE (sop_instance_uid, archive)
);
CREATE INDEX reports_by_image ON reports (image_uid, archive);
CREATE INDEX reports_by_series ON reports (series_instance_uid);
CREATE INDEX reports_by_state ON reports (state, archive, due_at);

-- What was heard of and not indexed, with the cause.
CREATE TABLE refusals (
    archive TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    cause   TEXT NOT NULL,
    work    TEXT NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (subject, archive)
);
CREATE INDEX refusals_by_outcome ON refusals (outcome, at);

CREATE TABLE models (
    version INTEGER PRIMARY KEY,
    record  TEXT NOT NULL
);

-- A model's training set, each image with the answer of a model that had not seen its patient.
CREATE TABLE judgements (
    model    TEXT NOT NULL,
    instance BIGINT NOT NULL REFERENCES instances ON DELETE CASCADE,
    answer   TEXT NOT NULL,
    PRIMARY KEY (instance, model)
);

-- Cursors and other small state.
CREATE TABLE notes (
    scope TEXT NOT NULL,
    name  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (scope, name)
);
