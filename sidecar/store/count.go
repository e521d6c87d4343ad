package store

import (
	"context"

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

// CountByArchive returns the number of records that pass a filter, for each archive that has any.
func (q Queries) CountByArchive(ctx context.Context, f record.Filter) (map[string]int, error) {
	query, args := countByArchiveQuery(f)
	return q.queryCounts(ctx, query, args...)
}

func countByArchiveQuery(f record.Filter) (query string, args []any) {
	indexes := anyIndex
	if onlyRareKinds(f) {
		indexes = indexChoice{kind: true}
	}
	c := filterConditions(f, indexes)
	return groupByArchive(c, indexes), c.args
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
	otherVersion := differsFrom("signature_version", radiograph.SignatureVersion)
	c.add("id IN ("+otherVersion.query+")", otherVersion.args...)
	return groupByArchive(c, neitherIndex), c.args
}

// groupByArchive returns the query that counts, for each archive, the instances that meet the conditions.
func groupByArchive(c *conditions, indexes indexChoice) string {
	return "SELECT " + indexes.archiveColumn() + ", COUNT(*) FROM instances" + c.where() + " GROUP BY 1"
}
