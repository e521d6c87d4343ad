-- +goose Up

-- The radiologists' own reports. That of a message has an accession number and no archive. That of a structured
-- report has an archive, a study and an object.
CREATE TABLE report_texts (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    patient       TEXT NOT NULL,
    patient_alias TEXT NOT NULL,
    accession     TEXT NOT NULL,
    archive       TEXT NOT NULL,
    study         TEXT NOT NULL,
    object_uid    TEXT NOT NULL,
    archive_id    TEXT NOT NULL,
    -- Whether it has ever been about an image of the catalogue.
    matched       BOOLEAN NOT NULL,
    received_at   BIGINT NOT NULL,
    record        TEXT NOT NULL
);
CREATE INDEX report_texts_by_patient ON report_texts (patient);
CREATE INDEX report_texts_by_alias ON report_texts (patient_alias);
CREATE INDEX report_texts_by_study ON report_texts (study);
CREATE INDEX report_texts_by_object ON report_texts (object_uid);
CREATE INDEX report_texts_by_archive_id ON report_texts (archive_id);
CREATE INDEX report_texts_by_time ON report_texts (received_at);
CREATE INDEX report_texts_unmatched ON report_texts (received_at, archive) WHERE NOT matched;

-- The words that the reports on each image mention and do not negate, separated by spaces.
-- A row is never updated. It is replaced by one with a greater ID, so the IDs tell what has changed.
CREATE TABLE mentions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    instance BIGINT NOT NULL UNIQUE REFERENCES instances ON DELETE CASCADE,
    words    TEXT NOT NULL
);

-- The rest is for SQLite alone.

CREATE VIRTUAL TABLE mention_index USING fts5(
    words, content = mentions, content_rowid = instance, tokenize = ascii, detail = none, columnsize = 0
);
-- Without this, a deleted word would stay in the index until its segment is merged.
INSERT INTO mention_index (mention_index, rank) VALUES ('secure-delete', 1);

-- +goose StatementBegin
CREATE TRIGGER mentions_inserted AFTER INSERT ON mentions BEGIN
    INSERT INTO mention_index (rowid, words) VALUES (NEW.instance, NEW.words);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER mentions_deleted AFTER DELETE ON mentions BEGIN
    INSERT INTO mention_index (mention_index, rowid, words) VALUES ('delete', OLD.instance, OLD.words);
END;
-- +goose StatementEnd
