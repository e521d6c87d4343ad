package store

import (
	"context"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
)

// This file keeps the table mentions, and finds images by it. Its words have only letters, marks and digits, and so
// have those of a filter. None can be taken for the syntax of a full-text query or of LIKE.

// maxMentionBytes keeps an image's words within the megabyte that PostgreSQL allows a tsvector.
// No real report comes near it.
const maxMentionBytes = 256 << 10

// updateMentions makes an image's row agree with the texts that are in force for it.
func (tx *Tx) updateMentions(ctx context.Context, i *record.Instance) error {
	stored, err := queryValues[string](ctx, tx.Queries, `SELECT words FROM mentions WHERE instance = $1`, i.ID)
	if err != nil {
		return err
	}
	return tx.replaceMentions(ctx, i, strings.Join(stored, ""))
}

// replaceMentions is [Tx.updateMentions] for an image whose stored words are known.
func (tx *Tx) replaceMentions(ctx context.Context, i *record.Instance, stored string) error {
	candidates, err := tx.CandidateTexts(ctx, i)
	if err != nil {
		return err
	}
	for _, t := range candidates {
		if !t.IsAbout(i) {
			continue
		}
		if err := tx.markMatched(ctx, t); err != nil {
			return err
		}
	}

	var words []string
	for _, t := range record.TextsInForce(i, candidates) {
		words = append(words, t.Words...)
	}
	slices.Sort(words)
	joined := strings.Join(slices.Compact(words), " ")
	if len(joined) > maxMentionBytes {
		joined = joined[:strings.LastIndexByte(joined[:maxMentionBytes], ' ')]
	}
	if joined == stored {
		return nil
	}
	if err := tx.exec(ctx, `DELETE FROM mentions WHERE instance = $1`, i.ID); err != nil {
		return err
	}
	// A row without words is written too, since it tells [commonWords] that the earlier ones are gone.
	return tx.exec(ctx, `INSERT INTO mentions (instance, words) VALUES ($1, $2)`, i.ID, joined)
}

// addMentions appends a term for each word, which tests one row of the table instances at a time.
func addMentions(c *conditions, words []string) {
	const mentioned = `EXISTS (SELECT 1 FROM mentions m WHERE m.instance = instances.id AND ' ' || m.words || ' ' LIKE ?)`
	for _, word := range words {
		c.add(mentioned, "% "+word+" %")
	}
}

// mentionProbe returns the probe that asks the full-text index for a word.
func mentionProbe(word string) probe {
	return probe{query: `SELECT rowid AS id FROM mention_index(?)`, args: []any{`"` + word + `"`}}
}

// narrowByMentions lets the database start from the full-text index. It does not change which rows pass.
func narrowByMentions(c *conditions, words []string) {
	for _, word := range words {
		p := mentionProbe(word)
		c.add("id IN ("+p.query+")", p.args...)
	}
}
