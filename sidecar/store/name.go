package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	words := record.NameWords(i.Patient.Name)
	for _, word := range words {
		rows = append(rows, bound.bind("(?, ?, ?)", i.ID, word, joinNameWords(words)))
	}
	if len(rows) == 0 {
		return nil
	}
	return tx.exec(ctx, `INSERT INTO names VALUES `+strings.Join(rows, ", "), bound.args...)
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

// nameTerm returns the term that the column name_words matches a query, with a ? for each argument.
// A typed word has no character that LIKE treats specially.
func nameTerm(query record.NameQuery) (term string, args []any) {
	var terms []string
	for _, spellings := range query {
		terms = append(terms, "(FALSE"+strings.Repeat(" OR name_words LIKE ?", len(spellings))+")")
		for _, spelling := range spellings {
			args = append(args, "% "+spelling+"%")
		}
	}
	return strings.Join(terms, " AND "), args
}

// nameProbe returns the probe for a query that is not empty.
func nameProbe(query record.NameQuery) probe {
	term, termArgs := nameTerm(query)
	startingWith := func(prefix string) probe {
		return probe{
			query: `SELECT instance AS id FROM names WHERE word >= ? AND word < ? AND ` + term,
			args:  append([]any{prefix, prefix + string(unicode.MaxRune)}, termArgs...),
		}
	}
	spellings := longestWord(query)
	p := startingWith(spellings[0])
	for _, spelling := range spellings[1:] {
		p = p.or(startingWith(spelling))
	}
	return p
}

// longestWord returns the spellings of the typed word that is likely to start the fewest names.
func longestWord(query record.NameQuery) []string {
	return slices.MaxFunc(query, func(a, b []string) int { return cmp.Compare(len(a[0]), len(b[0])) })
}

// isInitials tells that a query has no word of more than two bytes, and so matches a good share of all names.
func isInitials(query record.NameQuery) bool {
	return query != nil && len(longestWord(query)[0]) <= 2
}
