-- +goose Up

-- A judgement is of a picture, and lasts as long as its model. The record may be deleted, or have its pixels
-- replaced, and other records may have the same picture.
CREATE TABLE picture_judgements (
    model    TEXT NOT NULL,
    instance BIGINT NOT NULL,
    answer   TEXT NOT NULL,
    pixels   TEXT NOT NULL, -- the picture's digest, or empty for a model that was trained without it
    PRIMARY KEY (instance, model)
);
INSERT INTO picture_judgements SELECT model, instance, answer, '' FROM judgements;
DROP TABLE judgements;
ALTER TABLE picture_judgements RENAME TO judgements;
CREATE INDEX judgements_by_pixels ON judgements (pixels, model);
