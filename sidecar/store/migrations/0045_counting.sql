-- +goose Up

-- With the kind and the archive, this index alone counts the images that the index in memory lacks.
DROP INDEX instances_by_signature_version;
CREATE INDEX instances_by_signature_version ON instances (signature_version, kind, archive);
