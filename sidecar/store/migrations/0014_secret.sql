-- +goose Up

-- The secret that keys the blocklist and the pseudonyms. The table has one row.
-- The program writes it when it first opens the database, and keys the existing hashes in the same transaction.
CREATE TABLE installation (secret TEXT NOT NULL);
