-- +goose Up

-- The column details has what a failed object's header says, as JSON. The column patient is its patient key.
ALTER TABLE refusals ADD COLUMN details TEXT NOT NULL DEFAULT 'null';
ALTER TABLE refusals ADD COLUMN patient TEXT NOT NULL DEFAULT '';

-- The column error is the archive's answer to the last attempt to hand the original over, if that failed.
ALTER TABLE originals ADD COLUMN error TEXT NOT NULL DEFAULT '';
CREATE INDEX originals_failed ON originals (archive) WHERE clash <> '' OR error <> '';
