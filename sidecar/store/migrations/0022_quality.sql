-- +goose Up

-- What is amiss with a radiograph, as bits, and the first error of its header. They are filled in the background.
ALTER TABLE instances ADD COLUMN flaws INTEGER NOT NULL DEFAULT 0;
ALTER TABLE instances ADD COLUMN confusion TEXT NOT NULL DEFAULT '';
CREATE INDEX instances_by_flaws ON instances (flaws) WHERE flaws > 0;
CREATE INDEX instances_by_confusion ON instances (confusion) WHERE confusion <> '';

-- How many radiographs there are of each sort, so that their quality is known without reading them all.
-- It has just those rows of the table instances that are marked as counted.
CREATE TABLE quality (
    month     TEXT NOT NULL,
    station   TEXT NOT NULL,
    archive   TEXT NOT NULL,
    tagged    BOOLEAN NOT NULL,
    flaws     INTEGER NOT NULL,
    confusion TEXT NOT NULL,
    images    BIGINT NOT NULL,
    PRIMARY KEY (month, station, archive, tagged, flaws, confusion)
) WITHOUT ROWID;
ALTER TABLE instances ADD COLUMN counted BOOLEAN NOT NULL DEFAULT FALSE;

-- Of any two images of one archive that have the same pixels and different patient keys, at least one is marked.
ALTER TABLE instances ADD COLUMN shares_picture BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE instances SET shares_picture = TRUE
    WHERE pixels IN (SELECT pixels FROM instances WHERE pixels <> '' GROUP BY pixels HAVING COUNT(*) > 1)
    AND EXISTS (SELECT 1 FROM instances other WHERE other.pixels = instances.pixels
        AND other.archive || '' = instances.archive AND other.patient <> instances.patient);
CREATE INDEX instances_sharing_pictures ON instances (pixels, archive, kind, id) WHERE shares_picture;
