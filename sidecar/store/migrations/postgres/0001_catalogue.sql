
CREATE EXTENSION IF NOT EXISTS vector;

-- The radiographs' keys again, for pgvector; halfvec holds a byte exactly. They
-- have a table of their own so that tagging an image again leaves the graph alone.
CREATE TABLE search_vectors (
    instance BIGINT PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    vector   halfvec(256) NOT NULL
);
CREATE INDEX search_vectors_graph ON search_vectors USING hnsw (vector halfvec_l1_ops);

CREATE FUNCTION key_vector(key BYTEA) RETURNS halfvec IMMUTABLE
    RETURN CAST(ARRAY(SELECT get_byte(key, n) FROM generate_series(0, 255) AS n ORDER BY n) AS halfvec);

CREATE FUNCTION follow_key() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO search_vectors VALUES (NEW.id, key_vector(NEW.search_key))
    ON CONFLICT (instance) DO UPDATE SET vector = excluded.vector WHERE search_vectors.vector <> excluded.vector;
    RETURN NULL;
END $$;
CREATE TRIGGER follow_key AFTER INSERT OR UPDATE ON instances
    FOR EACH ROW WHEN (NEW.signature_version > 0) EXECUTE FUNCTION follow_key();
