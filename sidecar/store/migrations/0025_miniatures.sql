-- +goose Up

-- The small picture of each radiograph in which a search by box looks for the place. It is apart from the signature,
-- which every search reads. Those of the images that are already stored are made in the background.
CREATE TABLE miniatures (
    instance BIGINT PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    picture  BLOB NOT NULL
);
