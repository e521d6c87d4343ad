-- +goose Up

CREATE TABLE cervigrams (
    instance BIGINT PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    -- False from a change of the image or its drawings until the signatures have followed.
    settled  BOOLEAN NOT NULL,
    version  INTEGER NOT NULL,
    look     BLOB,
    source   TEXT NOT NULL,
    context  TEXT NOT NULL
);
CREATE INDEX cervigrams_by_source ON cervigrams (source);

CREATE TABLE markings (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    instance   BIGINT NOT NULL REFERENCES cervigrams ON DELETE CASCADE,
    author     TEXT NOT NULL,
    object_uid TEXT NOT NULL,
    proposal   BOOLEAN NOT NULL,
    record     TEXT NOT NULL,
    signature  BLOB NOT NULL,
    UNIQUE (instance, author, object_uid)
);

-- What an archive's reports, presentation states and segmentations mark. It
-- cannot hang on instances, since it may come before its image.
CREATE TABLE drawings (
    archive     TEXT NOT NULL,
    object_uid  TEXT NOT NULL,
    image_uid   TEXT NOT NULL,
    archive_id  TEXT NOT NULL,
    patient_id  TEXT NOT NULL,
    dismissed   BOOLEAN NOT NULL,
    record      TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    PRIMARY KEY (object_uid, archive, image_uid)
);
CREATE INDEX drawings_by_image ON drawings (image_uid, archive);
CREATE INDEX drawings_by_archive_id ON drawings (archive_id, archive);

-- When each cervigram last changed or went, so that every process can bring its
-- index up to date. The clock's row lock makes revisions commit in their order.
CREATE TABLE cervigram_clock (revision BIGINT NOT NULL);
INSERT INTO cervigram_clock VALUES (0);
CREATE TABLE cervigram_revisions (
    instance BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL
);
CREATE INDEX cervigram_revisions_by_revision ON cervigram_revisions (revision);
