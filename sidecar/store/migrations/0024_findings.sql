-- +goose Up

-- The findings that each image's record shows, to find the images by them. The table work has the originals.
-- Free text is not repeated here, so its row has neither a number nor a category.
CREATE TABLE findings (
    instance BIGINT NOT NULL REFERENCES instances ON DELETE CASCADE,
    name     TEXT NOT NULL,
    type     TEXT NOT NULL,
    number   DOUBLE PRECISION,
    category TEXT NOT NULL,
    PRIMARY KEY (instance, name)
) WITHOUT ROWID;
CREATE INDEX findings_by_value ON findings (name, category, number, instance);

-- How many images have each finding, and how often one has gained or lost a value. No row is ever deleted.
CREATE TABLE finding_counts (
    name    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    archive TEXT NOT NULL,
    type    TEXT NOT NULL,
    images  BIGINT NOT NULL,
    changes BIGINT NOT NULL,
    PRIMARY KEY (name, kind, archive, type)
) WITHOUT ROWID;
