-- +goose Up

-- A code string has at most 16 characters, and PostgreSQL cannot index one of thousands.
UPDATE instances SET modality = substr(modality, 1, 16) WHERE length(modality) > 16;

-- For lists whose filter few images pass. SQLite has no statistics, and would use these to read and sort most of an
-- archive; a condition that always holds reserves them for the queries that repeat it.
CREATE INDEX instances_by_modality ON instances (modality) WHERE kind <> '';
CREATE INDEX instances_by_date ON instances (study_date) WHERE kind <> '';
CREATE INDEX instances_by_code ON instances (code) WHERE kind <> '';
CREATE INDEX instances_by_confidence ON instances (confidence) WHERE kind <> '' AND model <> '';
CREATE INDEX instances_by_model ON instances (model) WHERE kind <> '';
CREATE INDEX instances_by_encoder ON instances (encoder) WHERE kind <> '';

CREATE INDEX refusals_by_archive ON refusals (archive, outcome, at);

-- The number of each archive's reports in the state sent, which are too many to count for every scrape.
CREATE TABLE sent_reports (
    archive TEXT PRIMARY KEY,
    total   BIGINT NOT NULL
);
INSERT INTO sent_reports SELECT archive, COUNT(*) FROM reports WHERE state = 'sent' GROUP BY archive;
