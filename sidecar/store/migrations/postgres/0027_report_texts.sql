
-- The words are spelt by Akin already, so no dictionary of PostgreSQL's is applied to them.
CREATE INDEX mentions_by_word ON mentions USING gin (array_to_tsvector(string_to_array(words, ' ')));

-- This answers the same SQL as SQLite's table of this name. The query is one word in double quotes.
CREATE FUNCTION mention_index(query TEXT) RETURNS TABLE (rowid BIGINT) LANGUAGE sql STABLE AS $$
    SELECT instance FROM mentions
    WHERE array_to_tsvector(string_to_array(words, ' ')) @@ CAST(replace(query, '"', '''') AS tsquery)
$$;
