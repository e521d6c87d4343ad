-- +goose Up

-- The digest of the picture that was judged. A record's pixels may be replaced, and other records may have the same.
-- It is empty for the judgements of models that were trained before this column.
ALTER TABLE judgements ADD COLUMN pixels TEXT NOT NULL DEFAULT '';
CREATE INDEX judgements_by_pixels ON judgements (pixels, model);
