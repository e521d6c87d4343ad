package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"example.com/akin/sidecar/record"
)

// valueCondition is a condition on the table findings. Each ? in it stands for one of the arguments.
type valueCondition struct {
	sql  string
	args []any
}

// valueConditions translates a term to conditions, of which a row that passes meets exactly one. Each can use the
// index of values.
func valueConditions(term record.FindingTerm) []valueCondition {
	named := func(condition string, args ...any) valueCondition {
		return valueCondition{sql: "name = ?" + condition, args: append([]any{term.Name}, args...)}
	}
	if term.Between != nil {
		least := max(term.Between.Min, -math.MaxFloat64)
		greatest := min(term.Between.Max, math.MaxFloat64)
		return []valueCondition{named(" AND category = '' AND number >= ? AND number <= ?", least, greatest)}
	}
	if !term.ListsValues() {
		return []valueCondition{named("")}
	}
	var alternatives []valueCondition
	if len(term.Numbers) > 0 {
		condition, args := oneOf("number", term.Numbers)
		alternatives = append(alternatives, named(" AND category = '' AND "+condition, args...))
	}
	if len(term.Categories) > 0 {
		condition, args := oneOf("category", term.Categories)
		alternatives = append(alternatives, named(" AND number IS NULL AND "+condition, args...))
	}
	return alternatives
}

// passesFindingTerm returns the condition that the instance whose ID is in a column passes a term.
func passesFindingTerm(idColumn string, term record.FindingTerm) (condition string, args []any) {
	var alternatives []string
	args = []any{term.Name}
	for _, c := range valueConditions(term) {
		alternatives = append(alternatives, c.sql)
		args = append(args, c.args...)
	}
	const template = `EXISTS (SELECT 1 FROM findings f WHERE f.instance = %s AND name = ? AND (%s))`
	return fmt.Sprintf(template, idColumn, strings.Join(alternatives, " OR ")), args
}

// findingProbe returns the probe for the instances that pass a term.
func findingProbe(term record.FindingTerm) probe {
	var queries []string
	var args []any
	for _, c := range valueConditions(term) {
		queries = append(queries, `SELECT instance AS id FROM findings WHERE `+c.sql)
		args = append(args, c.args...)
	}
	return probe{query: strings.Join(queries, " UNION ALL "), args: args}
}

const (
	// maxCachedTerms bounds the memory of a [termCache]. Each term takes one bit for each image.
	maxCachedTerms = 128
	// maxRevisionsToReplay is the most changes that are quicker to look at one by one than to run a probe again.
	maxRevisionsToReplay = 20_000
)

// termCache remembers the instances that pass the terms on findings which were asked for lately, since reading a
// million of them takes longer than a search. It is safe for concurrent use.
type termCache struct {
	mu     sync.Mutex
	byTerm map[string]cachedTerm
}

// cachedTerm has the instances that passed a term at a revision. Its set is never changed.
type cachedTerm struct {
	ids      record.IDSet
	revision int64
}

func (c *termCache) get(key string) (cachedTerm, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, known := c.byTerm[key]
	return cached, known
}

func (c *termCache) put(key string, cached cachedTerm) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.byTerm[key]
	if c.byTerm == nil || (!known && len(c.byTerm) >= maxCachedTerms) {
		c.byTerm = map[string]cachedTerm{}
	}
	c.byTerm[key] = cached
}

// idsOfFindingTerm returns the instances that pass a term. The caller must not change the set.
func (q Queries) idsOfFindingTerm(ctx context.Context, term record.FindingTerm) (record.IDSet, error) {
	p := findingProbe(term)
	if q.terms == nil {
		return q.idsOf(ctx, p)
	}
	// The revision is read first, so a change that comes in between is looked at again the next time.
	latest, err := queryValue[int64](ctx, q, `SELECT COALESCE(MAX(revision), 0) FROM revisions`)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%s %#v", p.query, p.args)
	cached, known := q.terms.get(key)
	var ids record.IDSet
	switch {
	case known && cached.revision >= latest:
		return cached.ids, nil
	case known && latest-cached.revision <= maxRevisionsToReplay:
		ids, err = q.replayRevisions(ctx, term, cached)
	default:
		ids, err = q.idsOf(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	q.terms.put(key, cachedTerm{ids: ids, revision: latest})
	return ids, nil
}

// replayRevisions returns a copy of a term's cached set, in which each instance that has changed since is tested again.
func (q Queries) replayRevisions(
	ctx context.Context, term record.FindingTerm, cached cachedTerm,
) (record.IDSet, error) {
	passes, args := passesFindingTerm("r.instance", term)
	args = append(args, cached.revision)
	var bound arguments
	query := bound.bind(`SELECT r.instance, `+passes+` FROM revisions r WHERE revision > ?`, args...)

	ids := slices.Clone(cached.ids)
	scan := func(rows *sql.Rows) error {
		var id int64
		var passed bool
		if err := rows.Scan(&id, &passed); err != nil {
			return err
		}
		if passed {
			ids.Add(id)
		} else {
			ids.Remove(id)
		}
		return nil
	}
	err := q.eachRow(ctx, scan, query, bound.args...)
	return ids, err
}
