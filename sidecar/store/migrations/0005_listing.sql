-- +goose Up

-- These keep lists and counts quick in a large archive.
CREATE INDEX instances_by_archive ON instances (archive, id);
CREATE INDEX instances_disputed ON instances (id) WHERE disputed;
CREATE INDEX instances_by_signature_version ON instances (signature_version);
