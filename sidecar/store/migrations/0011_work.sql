-- +goose Up

-- What people have said of each picture. It refers to no other table, since it outlives the images.
CREATE TABLE work (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    archive      TEXT NOT NULL,
    pixels       TEXT NOT NULL,
    -- The patient, the study and the UID of the image that it was made on.
    patient      TEXT NOT NULL,
    study        TEXT NOT NULL,
    image_uid    TEXT NOT NULL,
    topic        TEXT NOT NULL,
    act          TEXT NOT NULL,
    -- Under which patient the catalogue last had the picture, and when. They count only while it is absent.
    last_patient TEXT NOT NULL,
    last_seen    BIGINT NOT NULL
);
CREATE INDEX work_by_picture ON work (pixels, archive);
CREATE INDEX work_by_study ON work (study);

ALTER TABLE instances ADD COLUMN pixels TEXT NOT NULL DEFAULT '';
-- The greatest ID of the work that the record shows.
ALTER TABLE instances ADD COLUMN last_work BIGINT NOT NULL DEFAULT 0;
-- True from new work, or news of its reports, until the record and its reports have followed.
ALTER TABLE instances ADD COLUMN behind BOOLEAN NOT NULL DEFAULT FALSE;

-- PostgreSQL refuses JSON that has a NUL anywhere.
CREATE VIEW parsed_records AS SELECT instance, json(replace(record, '\u0000', '\ufffd')) AS fields FROM records;
CREATE VIEW parsed_markings AS SELECT id, instance, author, json(replace(record, '\u0000', '\ufffd')) AS fields
    FROM markings WHERE object_uid = '';
CREATE VIEW parsed_cervigrams AS SELECT c.instance, json(replace(context, '\u0000', '\ufffd')) AS fields,
    CAST(r.fields -> 'indexed_at' AS VARCHAR) AS at,
    COALESCE(CAST(r.fields -> 'study_date' AS VARCHAR), '""') AS study_date,
    COALESCE(CAST(r.fields -> 'patient' -> 'birth_date' AS VARCHAR), '""') AS birth_date
    FROM cervigrams c JOIN parsed_records r ON r.instance = c.instance;

UPDATE instances SET pixels = COALESCE((SELECT fields ->> 'pixels' FROM parsed_records WHERE instance = instances.id), '');
CREATE INDEX instances_by_pixels ON instances (pixels);
CREATE INDEX instances_behind ON instances (id) WHERE behind;

-- The work that hung on the images' records. Where its time was not kept, that of the image stands in.
INSERT INTO work (archive, pixels, patient, study, image_uid, topic, act, last_patient, last_seen)
SELECT archive, pixels, patient, study_instance_uid, sop_instance_uid, topic, act, patient, 0 FROM (
    SELECT instance, 0 AS place, 'irma' AS topic, CAST(fields -> 'correction' AS VARCHAR) AS act
        FROM parsed_records WHERE instance IN (SELECT id FROM instances WHERE corrected)
    UNION ALL
    SELECT instance, id, 'marking by ' || author,
            '{"by":' || CAST(fields -> 'author' AS VARCHAR) || ',"at":' || CAST(fields -> 'updated_at' AS VARCHAR)
            || ',"size":' || CAST(fields -> 'size' AS VARCHAR) || ',"marking":' || CAST(fields -> 'marking' AS VARCHAR) || '}'
        FROM parsed_markings
    UNION ALL
    SELECT instance, 0, 'stage',
            '{"by":' || CAST(fields -> 'stage_by' AS VARCHAR) || ',"at":' || at
            || ',"stage":' || CAST(fields -> 'stage' AS VARCHAR) || '}'
        FROM parsed_cervigrams WHERE fields ->> 'stage_by' IS NOT NULL
    UNION ALL
    SELECT instance, 0, 'findings',
            '{"by":"","at":' || at || ',"findings":' || CAST(fields -> 'findings' AS VARCHAR)
            || ',"examination":{"date":' || parsed_cervigrams.study_date || ',"birth_date":' || birth_date || '}}'
        FROM parsed_cervigrams WHERE fields ->> 'findings' IS NOT NULL
    UNION ALL
    SELECT c.instance, 0, 'dismissal of ' || object_uid, '{"by":"","at":' || at || '}'
        FROM drawings d JOIN instances i ON i.sop_instance_uid = d.image_uid AND i.archive = d.archive
        JOIN parsed_cervigrams c ON c.instance = i.id WHERE dismissed
) AS acts JOIN instances ON instances.id = acts.instance ORDER BY instance, place;

UPDATE instances SET last_work = (SELECT MAX(id) FROM work WHERE work.pixels = instances.pixels AND work.archive = instances.archive)
    WHERE pixels IN (SELECT pixels FROM work WHERE work.archive = instances.archive);
-- Two images with one picture now share their work.
UPDATE instances SET behind = TRUE WHERE last_work > 0 AND EXISTS
    (SELECT 1 FROM instances twin WHERE twin.pixels = instances.pixels AND twin.archive = instances.archive AND twin.id <> instances.id);

-- The statement of a person's tag names the person.
UPDATE reports SET statement = statement || ' by ' || (
        SELECT fields -> 'correction' ->> 'by' FROM instances i JOIN parsed_records ON instance = i.id
        WHERE i.sop_instance_uid = reports.image_uid AND i.archive = reports.archive)
    WHERE topic = 'irma' AND EXISTS (SELECT 1 FROM instances i
        WHERE i.sop_instance_uid = reports.image_uid AND i.archive = reports.archive AND corrected AND code = reports.statement);
ALTER TABLE reports RENAME COLUMN predecessor_uid TO predecessors;
-- The digest of the picture that a report is about, where that is known.
ALTER TABLE reports ADD COLUMN pixels TEXT NOT NULL DEFAULT '';

DROP VIEW parsed_cervigrams;
DROP VIEW parsed_markings;
DROP VIEW parsed_records;
ALTER TABLE drawings DROP COLUMN dismissed;
