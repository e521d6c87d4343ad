package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/akin/sidecar/record"
)

const (
	// commonWordImages is the number of images from which a word is kept in memory.
	// The full-text index gives fewer than that in a few milliseconds.
	commonWordImages = 10_000
	// maxCommonWords bounds the memory. Each word takes one bit for each image.
	maxCommonWords = 400
	// sampledMentions is how many rows tell which words are common.
	sampledMentions = 5000
)

const selectLastMention = `SELECT COALESCE(MAX(id), 0) FROM mentions`

// commonWords remembers the images that mention each of the commonest words, since the full-text index takes longer
// than a search to list hundreds of thousands. It is safe for concurrent use.
//
// A set may keep the ID of a deleted image. That does no harm, as no ID is given twice.
type commonWords struct {
	mu     sync.Mutex
	byWord map[string]record.IDSet
	// lastRow is the greatest ID of the table mentions that the sets agree with.
	lastRow int64
}

// idsMentioning returns the images whose reports mention a word.
func (q Queries) idsMentioning(ctx context.Context, word string) (record.IDSet, error) {
	if q.words == nil {
		return q.idsOf(ctx, mentionProbe(word))
	}
	q.words.mu.Lock()
	_, isCommon := q.words.byWord[word]
	if !isCommon {
		q.words.mu.Unlock()
		return q.idsOf(ctx, mentionProbe(word))
	}
	defer q.words.mu.Unlock()
	if err := q.words.catchUp(ctx, q); err != nil {
		return nil, err
	}
	return slices.Clone(q.words.byWord[word]), nil
}

// catchUp applies the rows that were written since the last call, by any process. The caller holds the mutex.
func (c *commonWords) catchUp(ctx context.Context, q Queries) error {
	apply := func(rows *sql.Rows) error {
		var row, instance int64
		var words string
		if err := rows.Scan(&row, &instance, &words); err != nil {
			return err
		}
		for _, ids := range c.byWord {
			ids.Remove(instance)
		}
		for word := range strings.FieldsSeq(words) {
			ids, isCommon := c.byWord[word]
			if isCommon {
				ids.Add(instance)
				c.byWord[word] = ids
			}
		}
		c.lastRow = row
		return nil
	}
	return q.eachRow(ctx, apply, `SELECT id, instance, words FROM mentions WHERE id > $1 ORDER BY id`, c.lastRow)
}

// LoadCommonWords reads the images of the commonest words into memory, or brings those that are there up to date.
// Searches give the same answers without it, more slowly. Calls must not overlap.
func (s *Store) LoadCommonWords(ctx context.Context) error {
	return s.loadCommonWords(ctx, commonWordImages)
}

func (s *Store) loadCommonWords(ctx context.Context, leastImages int) error {
	wanted, err := s.commonestWords(ctx, leastImages)
	if err != nil {
		return err
	}
	c := s.words
	c.mu.Lock()
	maps.DeleteFunc(c.byWord, func(word string, _ record.IDSet) bool { return !slices.Contains(wanted, word) })
	missing := slices.DeleteFunc(wanted, func(word string) bool { return c.byWord[word] != nil })
	if len(c.byWord) > 0 {
		err = c.catchUp(ctx, s.Queries)
	}
	c.mu.Unlock()
	if err != nil {
		return err
	}

	for _, word := range missing {
		if err := s.loadCommonWord(ctx, word); err != nil {
			return err
		}
	}
	return nil
}

// loadCommonWord does not hold the mutex while it reads, so that searches go on.
func (s *Store) loadCommonWord(ctx context.Context, word string) error {
	before, err := queryValue[int64](ctx, s.Queries, selectLastMention)
	if err != nil {
		return err
	}
	ids, err := s.idsOf(ctx, mentionProbe(word))
	if err != nil {
		return err
	}

	c := s.words
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byWord) == 0 {
		c.byWord = map[string]record.IDSet{}
		c.lastRow = before
	}
	c.byWord[word] = ids
	// The rows that were written during the reading are applied again, which changes nothing for the other words.
	c.lastRow = min(c.lastRow, before)
	return nil
}

// commonestWords returns the words that seem, from the latest rows, to be on at least so many images.
// The commonest comes first.
func (q Queries) commonestWords(ctx context.Context, leastImages int) ([]string, error) {
	// Replaced rows make this more than the number of rows, which only keeps some more words in memory.
	total, err := queryValue[int](ctx, q, selectLastMention)
	if err != nil || total < leastImages {
		return nil, err
	}
	sample, err := queryValues[string](ctx, q, `SELECT words FROM mentions`+newestFirst("id", sampledMentions))
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, words := range sample {
		for word := range strings.FieldsSeq(words) {
			counts[word]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count*total < leastImages*len(sample) })
	commonestFirst := func(a, b string) int { return cmp.Compare(counts[b], counts[a]) }
	words := slices.SortedFunc(maps.Keys(counts), commonestFirst)
	return words[:min(len(words), maxCommonWords)], nil
}
