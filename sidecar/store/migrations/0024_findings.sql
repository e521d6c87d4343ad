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

-- The cervigrams that have findings are saved again in the background, which fills the two tables.
UPDATE instances SET behind = TRUE WHERE pixels IN (SELECT pixels FROM work WHERE topic = 'findings');

-- The path by which a table finds an imported image of any kind. It is filled in the background, with the other columns
-- of the look-up. Until then a cervigram has the name of its file without the folders.
ALTER TABLE instances ADD COLUMN source_key TEXT NOT NULL DEFAULT '';
UPDATE instances SET source_key = (SELECT source || '/' FROM cervigrams WHERE instance = instances.id)
    WHERE id IN (SELECT instance FROM cervigrams WHERE source <> '');
CREATE INDEX instances_by_source ON instances (source_key) WHERE source_key <> '';
DROP INDEX cervigrams_by_source;
ALTER TABLE cervigrams DROP COLUMN source;
