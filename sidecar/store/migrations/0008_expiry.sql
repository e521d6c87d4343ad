-- +goose Up

-- For a bar that a later event lifts: when it began, in nanoseconds since 1970.
ALTER TABLE bars ADD COLUMN since BIGINT;
