package store

import (
	"context"
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// Count returns the number of selected records.
func (q Queries) Count(ctx context.Context, s record.Selection) (int, error) {
	indexes := anyIndex
	if s.Taught {
		indexes = neitherIndex
	}
	c := selectionConditions(s, indexes)
	return queryValue[int](ctx, q, "SELECT COUNT(*) FROM instances"+c.where(), c.args...)
}

// CountUpTo returns the number of selected records, or limit if there are more.
// It reads the rows that [Queries.Instances] would read for a page of that size.
func (q Queries) CountUpTo(ctx context.Context, s record.Selection, limit int) (int, error) {
	probes := probesFor(s)
	if len(probes) == 0 {
		return q.countWithin(ctx, s, nil, limit)
	}
	recent, err := q.narrowToRecent(ctx, s, recentRows)
	if err != nil {
		return 0, err
	}
	count, err := q.countWithin(ctx, recent, nil, limit)
	noOlderRows := recent.After == s.After
	if err != nil || count == limit || noOlderRows {
		return count, err
	}
	narrow, err := q.firstNarrowProbe(ctx, probes)
	if err != nil {
		return 0, err
	}
	return q.countWithin(ctx, s, narrow, limit)
}

// countWithin counts the rows of the [listQuery], without reading their records.
func (q Queries) countWithin(ctx context.Context, s record.Selection, within *probe, limit int) (int, error) {
	c := listConditions(s, within)
	ids := "SELECT id FROM instances" + c.where() + newestFirst("id", limit)
	return queryValue[int](ctx, q, "SELECT COUNT(*) FROM ("+ids+") AS found", c.args...)
}

// CountByArchive returns the number of records that pass a filter, for each archive that has any.
func (q Queries) CountByArchive(ctx context.Context, f record.Filter) (map[string]int, error) {
	query, args := countByArchiveQuery(f)
	return q.queryCounts(ctx, query, args...)
}

func countByArchiveQuery(f record.Filter) (query string, args []any) {
	if onlyRareKinds(f) {
		return countUnindexedQuery(f)
	}
	c := filterConditions(f, anyIndex)
	return "SELECT archive, COUNT(*) FROM instances" + c.where() + " GROUP BY archive", c.args
}

// CountUnindexedByArchive is like [Queries.CountByArchive], but counts only the records that [Store.RadiographKeys]
// leaves out: radiographs with a signature of another version, and the images of every other kind.
// It reads no other rows, so it is quick in a large archive.
func (q Queries) CountUnindexedByArchive(ctx context.Context, f record.Filter) (map[string]int, error) {
	query, args := countUnindexedQuery(f)
	return q.queryCounts(ctx, query, args...)
}

func countUnindexedQuery(f record.Filter) (query string, args []any) {
	c := filterConditions(f, neitherIndex)
	inScope := "SELECT archive, COUNT(*) AS images FROM instances" + c.where()
	// These are the columns of the index, so the rows need no sorting.
	const grouped = " GROUP BY signature_version, kind, archive"
	// No index serves the operator <>.
	earlier := inScope + " AND " + c.bind("signature_version < ?", radiograph.SignatureVersion) + grouped
	later := inScope + " AND " + c.bind("signature_version > ?", radiograph.SignatureVersion) + grouped
	const total = "SELECT archive, CAST(SUM(images) AS BIGINT) FROM (%s UNION ALL %s) AS unindexed GROUP BY archive"
	return fmt.Sprintf(total, earlier, later), c.args
}
