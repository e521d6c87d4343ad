-- +goose Up

-- What images are looked up by. The rows that exist are filled in the background, since that reads every record.
ALTER TABLE instances ADD COLUMN patient_id TEXT NOT NULL DEFAULT '';
ALTER TABLE instances ADD COLUMN accession TEXT NOT NULL DEFAULT '';
ALTER TABLE instances ADD COLUMN station TEXT NOT NULL DEFAULT '';
ALTER TABLE instances ADD COLUMN sex TEXT NOT NULL DEFAULT '';
-- Either of these is -1 where it is unknown. The column confidence has that of the body part alone.
ALTER TABLE instances ADD COLUMN age INTEGER NOT NULL DEFAULT -1;
ALTER TABLE instances ADD COLUMN tag_confidence DOUBLE PRECISION NOT NULL DEFAULT -1;
-- The words of the patient's name, each with a space before it.
ALTER TABLE instances ADD COLUMN name_words TEXT NOT NULL DEFAULT '';

CREATE INDEX instances_by_patient_id ON instances (patient_id);
CREATE INDEX instances_by_accession ON instances (accession);
CREATE INDEX instances_by_station ON instances (station) WHERE kind <> '';
CREATE INDEX instances_by_sex ON instances (sex) WHERE kind <> '';
CREATE INDEX instances_by_age ON instances (age) WHERE kind <> '';
CREATE INDEX instances_by_tag_confidence ON instances (tag_confidence) WHERE kind <> '';

-- The same words again, to find the images by the start of any one. Each row repeats the whole name, so that the
-- index alone can test the other words that were typed.
CREATE TABLE names (
    instance   BIGINT NOT NULL REFERENCES instances ON DELETE CASCADE,
    word       TEXT NOT NULL,
    name_words TEXT NOT NULL,
    PRIMARY KEY (instance, word)
) WITHOUT ROWID;
CREATE INDEX names_by_word ON names (word, instance, name_words);

-- How far a row is filled: up to which version from its record, and whether the rest must come from the archive.
ALTER TABLE instances ADD COLUMN lookup_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE instances ADD COLUMN lacks_attributes BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX instances_by_lookup_version ON instances (lookup_version, archive, kind, id);
CREATE INDEX instances_lacking_attributes ON instances (id, archive, kind) WHERE lacks_attributes;
