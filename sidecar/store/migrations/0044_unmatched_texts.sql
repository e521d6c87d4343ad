-- +goose Up

-- For the text of a message, the column matched tells whether it is about an image that the catalogue has at present.
-- These three count only while it is not.

-- When the text came, or when its last image left it.
ALTER TABLE report_texts ADD COLUMN unmatched_since BIGINT NOT NULL DEFAULT 0;
-- The picture of the last image that it was about, or ''.
ALTER TABLE report_texts ADD COLUMN last_pixels TEXT NOT NULL DEFAULT '';
-- The patient key of the last image with that picture that has left the catalogue, or ''.
ALTER TABLE report_texts ADD COLUMN last_patient TEXT NOT NULL DEFAULT '';

UPDATE report_texts SET unmatched_since = received_at WHERE NOT matched;
-- Nothing tells when these lost their images, so they wait from the time of the latest text.
UPDATE report_texts SET matched = FALSE, unmatched_since = (SELECT MAX(received_at) FROM report_texts)
    WHERE matched AND archive = '' AND NOT EXISTS (SELECT 1 FROM instances i
        WHERE i.patient IN (report_texts.patient, report_texts.patient_alias) AND i.accession = report_texts.accession);

DROP INDEX report_texts_unmatched;
CREATE INDEX report_texts_unmatched ON report_texts (unmatched_since, archive) WHERE NOT matched;
CREATE INDEX report_texts_by_last_pixels ON report_texts (last_pixels);
CREATE INDEX report_texts_by_last_patient ON report_texts (last_patient);
