-- +goose Up

-- What must never be indexed again: forgotten patients and rejected instances, each as a hash.
CREATE TABLE bars (hash TEXT PRIMARY KEY);
CREATE INDEX reports_by_patient ON reports (patient);
