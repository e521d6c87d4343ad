-- +goose Up

-- What waits to be sent to the stream of results, to a webhook or down a route.
-- A row is deleted once it is sent, unless it has a once_key. Then it stays, without its payload, as the memory of that.
CREATE TABLE deliveries (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    destination TEXT NOT NULL,
    archive     TEXT NOT NULL,
    image_uid   TEXT NOT NULL,
    kind        TEXT NOT NULL,
    patient     TEXT NOT NULL,
    once_key    TEXT NOT NULL,
    bulk        BOOLEAN NOT NULL,
    payload     BLOB,
    state       TEXT NOT NULL,
    attempts    INTEGER NOT NULL,
    error       TEXT NOT NULL,
    due_at      BIGINT NOT NULL,
    created_at  BIGINT NOT NULL
);
CREATE INDEX deliveries_by_turn ON deliveries (state, destination, bulk, due_at, id);
CREATE INDEX deliveries_by_image ON deliveries (image_uid, archive, destination, id);
CREATE INDEX deliveries_by_patient ON deliveries (patient);
CREATE UNIQUE INDEX deliveries_once ON deliveries (once_key, destination) WHERE once_key <> '';

-- How many deliveries have left that table: those that were sent, and those that waited too long.
CREATE TABLE delivery_totals (
    destination TEXT NOT NULL,
    archive     TEXT NOT NULL,
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    total       BIGINT NOT NULL,
    PRIMARY KEY (destination, archive, kind, state)
);

-- The images that have left the catalogue, for those who poll for changes. Their revision is in the table revisions.
-- The patient is known only by the hash that the blocklist would have.
CREATE TABLE removals (
    instance     BIGINT PRIMARY KEY,
    archive      TEXT NOT NULL,
    image_uid    TEXT NOT NULL,
    patient_hash TEXT NOT NULL,
    removed_at   BIGINT NOT NULL
);
CREATE INDEX removals_by_patient ON removals (patient_hash);
CREATE INDEX removals_by_time ON removals (removed_at);

-- The list of changes starts with every image, so those that are older than the table revisions get one.
INSERT INTO revisions (instance, kind, revision)
    SELECT id, kind, id + (SELECT COALESCE(MAX(revision), 0) FROM revisions) FROM instances
    WHERE NOT EXISTS (SELECT 1 FROM revisions WHERE instance = instances.id);
