package store

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"example.com/akin/sidecar/record"
)

// joinNameWords returns the column name_words.
func joinNameWords(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return " " + strings.Join(words, " ")
}

// insertName writes the words of an image's patient's name into the table names.
func (tx *Tx) insertName(ctx context.Context, i *record.Instance) error {
	var bound arguments
	var rows []string
	for _, word := range record.NameWords(i.Patient.Name) {
		rows = append(rows, bound.bind("(?, ?)", i.ID, word))
	}
	if len(rows) == 0 {
		return nil
	}
	return tx.exec(ctx, `INSERT INTO names (instance, word) VALUES `+strings.Join(rows, ", "), bound.args...)
}

// updateName brings the table names in line with an image, before its row in the table instances is updated.
func (tx *Tx) updateName(ctx context.Context, i *record.Instance) error {
	stored, err := queryValue[string](ctx, tx.Queries, `SELECT name_words FROM instances WHERE id = $1`, i.ID)
	if errors.Is(err, record.ErrNotFound) {
		return nil
	}
	if err != nil || stored == joinNameWords(record.NameWords(i.Patient.Name)) {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM names WHERE instance = $1`, i.ID); err != nil {
		return err
	}
	return tx.insertName(ctx, i)
}

// addName appends the terms that a row's name matches a query. A typed word has no character that LIKE treats specially.
func addName(c *conditions, query record.NameQuery) {
	for _, spellings := range query {
		var patterns []any
		for _, spelling := range spellings {
			patterns = append(patterns, "% "+spelling+"%")
		}
		c.add("(FALSE"+strings.Repeat(" OR name_words LIKE ?", len(patterns))+")", patterns...)
	}
}

// nameProbes returns a probe for each word of a query.
func nameProbes(query record.NameQuery) []probe {
	var probes []probe
	for _, spellings := range query {
		p := prefixProbe(spellings[0])
		for _, spelling := range spellings[1:] {
			p = p.or(prefixProbe(spelling))
		}
		probes = append(probes, p)
	}
	return probes
}

// prefixProbe returns the probe for the names in which some word starts with a prefix.
func prefixProbe(prefix string) probe {
	const query = `SELECT instance AS id FROM names WHERE word >= ? AND word < ?`
	return probe{query: query, args: []any{prefix, prefix + string(unicode.MaxRune)}}
}
