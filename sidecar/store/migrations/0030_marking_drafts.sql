-- +goose Up

-- The markings that people are still drawing. They belong to a picture, as the rows of the table work do.
CREATE TABLE marking_drafts (
    pixels       TEXT NOT NULL,
    archive      TEXT NOT NULL,
    -- A keyed hash that stands for the one caller who may see the draft.
    owner        TEXT NOT NULL,
    id           TEXT NOT NULL,
    draft        TEXT NOT NULL,
    -- Under which patient the catalogue last had the picture, and when. They count only while it is absent.
    last_patient TEXT NOT NULL,
    last_seen    BIGINT NOT NULL,
    PRIMARY KEY (pixels, archive, owner, id)
);
