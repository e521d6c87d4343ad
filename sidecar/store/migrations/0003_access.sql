-- +goose Up

CREATE TABLE tokens (
    name   TEXT PRIMARY KEY,
    hash   TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL
);

-- Browsers' sessions, and the login links that have not been used.
CREATE TABLE logins (
    hash       TEXT PRIMARY KEY,
    record     TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX logins_by_expiry ON logins (expires_at);

-- The audit log. It refers to no other table, since it outlives images and tokens.
CREATE TABLE audit_entries (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    at        BIGINT NOT NULL,
    caller    TEXT NOT NULL,
    via       TEXT NOT NULL,
    address   TEXT NOT NULL,
    operation TEXT NOT NULL,
    target    TEXT NOT NULL,
    changes   BOOLEAN NOT NULL,
    status    INTEGER NOT NULL
);
CREATE INDEX audit_entries_by_caller ON audit_entries (caller);
CREATE INDEX audit_entries_by_time ON audit_entries (at);

CREATE TABLE audit_images (
    entry            BIGINT NOT NULL REFERENCES audit_entries ON DELETE CASCADE,
    archive          TEXT NOT NULL,
    kind             TEXT NOT NULL,
    issuer           TEXT NOT NULL,
    patient_id       TEXT NOT NULL,
    sop_instance_uid TEXT NOT NULL
);
CREATE INDEX audit_images_by_entry ON audit_images (entry);
CREATE INDEX audit_images_by_patient ON audit_images (patient_id, entry);
