package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"

	"example.com/akin/sidecar/record"
)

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
	latest, err := q.LastRevision(ctx)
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
