package store

import (
	"context"
	"fmt"
	"strings"

	"example.com/akin/sidecar/record"
)

// This file writes the columns that images are looked up by, and finds the rows in which they are not filled yet.

// maxIndexedLength is the most characters of a patient ID or a caller's name that are indexed. The standard allows 64,
// and PostgreSQL cannot index thousands.
const maxIndexedLength = 256

// indexable returns as much of a text as an indexed column keeps.
func indexable(text string) string { return fmt.Sprintf("%.*s", maxIndexedLength, text) }

// setLookupColumns adds the columns that [record.LookupVersion] covers.
func (a *assignments) setLookupColumns(i *record.Instance) {
	for _, attribute := range record.HeaderAttributes {
		a.set(attribute.Name, attribute.Value(i))
	}
	traits := i.Facets().Traits
	a.set("age", int(traits.Age))
	a.set("tag_confidence", traits.Confidence)
	a.set("flaws", int(traits.Flaws))
	a.set("confusion", string(i.Confusion()))
	a.set("counted", qualityKeyOf(i).counted)
	a.set("patient_id", indexable(i.Patient.ID))
	a.set("name_words", joinNameWords(record.NameWords(i.Patient.Name)))
	a.set("source_key", record.SourceKey(i.Source))
	a.set("lookup_version", i.LookupVersion)
	a.set("lacks_attributes", i.LookupVersion == record.LookupVersion && i.LacksAttributes())
}

// SaveAttributes writes a stored record whose attributes have been filled, and gives it the next revision.
// Unlike [Tx.SaveInstance], it leaves an image that is behind as it is.
func (tx *Tx) SaveAttributes(ctx context.Context, i *record.Instance) error {
	row := new(assignments)
	row.setLookupColumns(i)
	if err := tx.updateInstanceRow(ctx, i, row); err != nil {
		return err
	}
	return tx.saveRecord(ctx, i)
}

const unfilledInstancesQuery = `SELECT id FROM instances WHERE lookup_version < $1
	ORDER BY lookup_version DESC, archive DESC, kind DESC, id DESC LIMIT $2`

// UnfilledInstances returns the IDs of up to limit records whose [record.Instance.LookupVersion] is an earlier one.
// It returns an archive's newest first, as those are the likeliest to be looked for.
func (q Queries) UnfilledInstances(ctx context.Context, limit int) ([]int64, error) {
	return queryValues[int64](ctx, q, unfilledInstancesQuery, record.LookupVersion, limit)
}

const lackingAttributesQuery = `SELECT id FROM instances
	WHERE lacks_attributes AND archive` + unindexed + ` = $1 AND id < $2 ORDER BY id DESC LIMIT $3`

// InstancesLackingAttributes returns up to limit of the IDs below before whose images must be read from an archive
// again, greatest first.
func (q Queries) InstancesLackingAttributes(
	ctx context.Context, archive string, before int64, limit int,
) ([]int64, error) {
	return queryValues[int64](ctx, q, lackingAttributesQuery, archive, before, limit)
}

// unfilledQuery returns the query for the archive of each image that a look-up may miss.
// Of the filter, only the kinds and the archives count.
func unfilledQuery(f record.Filter) (query string, args []any) {
	c := filterConditions(record.Filter{Kinds: f.Kinds, Archives: f.Archives}, neitherIndex)
	inScope := `SELECT archive FROM instances` + c.where()
	earlierVersion := c.bind("lookup_version < ?", record.LookupVersion)
	parts := []string{inScope + " AND " + earlierVersion, inScope + " AND lacks_attributes"}
	return strings.Join(parts, " UNION ALL "), c.args
}

// CountUnfilled returns, by archive, how many images of a filter's kinds and archives a look-up may still miss.
func (q Queries) CountUnfilled(ctx context.Context, f record.Filter) (map[string]int, error) {
	query, args := unfilledQuery(f)
	return q.queryCounts(ctx, `SELECT archive, COUNT(*) FROM (`+query+`) AS unfilled GROUP BY archive`, args...)
}

// HasUnfilled tells whether [Queries.CountUnfilled] would count any image.
func (q Queries) HasUnfilled(ctx context.Context, f record.Filter) (bool, error) {
	query, args := unfilledQuery(f)
	none, err := q.hasAtMost(ctx, 0, query, args...)
	return !none, err
}
