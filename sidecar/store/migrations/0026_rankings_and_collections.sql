-- +goose Up

-- What has been learnt from a finding in some archives, to rank similar cases by. It can all be learnt again.
CREATE TABLE rankings (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL,
    archives TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    -- This is the JSON null until the ranking has been learnt.
    outcome  TEXT NOT NULL,
    -- This is NULL unless the ranking is offered.
    weights  BLOB,
    UNIQUE (name, archives)
);

-- The collections that each image's record shows, to find the images by them. The table work has the originals.
CREATE TABLE collected (
    instance   BIGINT NOT NULL REFERENCES instances ON DELETE CASCADE,
    collection TEXT NOT NULL,
    PRIMARY KEY (instance, collection)
) WITHOUT ROWID;
CREATE INDEX collected_by_collection ON collected (collection, instance);
