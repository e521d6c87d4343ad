package store

import (
	"cmp"
	"context"
	"math"

	"example.com/akin/sidecar/record"
)

const (
	// recentRows is how far back a filtered list reads before it asks an index.
	recentRows = 5000
	// recentRowsBeforeIndex takes its place where there is a [ListIndex], which is quicker than reading many rows.
	recentRowsBeforeIndex = 200
	// fewRows is the most matches that are quicker to collect from an index than to come across in the table.
	fewRows = 100_000
	// pageSize is the number of records that [Queries.Pages] reads at a time.
	pageSize = 256
)

// Instances returns up to limit of the selected records, newest first.
//
// Reading the table from its end fills most pages at once. Where the recent rows do not fill the page, it looks for
// a term of the selection that few rows pass, and reads only those.
func (q Queries) Instances(ctx context.Context, s record.Selection, limit int) ([]*record.Instance, error) {
	return q.InstancesUsing(ctx, nil, s, limit)
}

// InstancesUsing is [Queries.Instances], but asks an index in memory for what the recent rows lack, unless it is nil.
func (q Queries) InstancesUsing(
	ctx context.Context, index ListIndex, s record.Selection, limit int,
) ([]*record.Instance, error) {
	probes := probesFor(s)
	if len(probes) == 0 {
		return q.list(ctx, s, nil, limit)
	}

	usesIndex := index != nil && suitsIndex(s)
	if usesIndex && len(s.Says) > 0 {
		// To read the words of the recent rows takes longer than to ask the indexes.
		s.Before = cmp.Or(s.Before, math.MaxInt64)
		return q.listByIndex(ctx, index, s, limit)
	}

	rows := int64(recentRows)
	// Initials take long to resolve for the index, and the recent rows nearly always have enough of them.
	if usesIndex && !isInitials(s.Name) {
		rows = recentRowsBeforeIndex
	}
	recent, err := q.narrowToRecent(ctx, s, rows)
	if err != nil {
		return nil, err
	}
	found, err := q.list(ctx, recent, nil, limit)
	if err != nil {
		return nil, err
	}
	noOlderRows := recent.After == s.After
	if len(found) == limit || noOlderRows {
		return found, nil
	}

	if usesIndex {
		s.Before = recent.After + 1
		older, err := q.listByIndex(ctx, index, s, limit-len(found))
		return append(found, older...), err
	}
	narrow, err := q.firstNarrowProbe(ctx, probes)
	if err != nil {
		return nil, err
	}
	return q.list(ctx, s, narrow, limit)
}

// Pages calls visit with all the selected records, a page at a time, newest first.
// No query is open during a call, so visit may change the store.
func (q Queries) Pages(ctx context.Context, s record.Selection, visit func([]*record.Instance) error) error {
	for {
		page, err := q.Instances(ctx, s, pageSize)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return nil
		}
		if err := visit(page); err != nil {
			return err
		}
		s.Before = page[len(page)-1].ID
	}
}

// narrowToRecent bounds a selection to the last so many of the IDs that it allows.
func (q Queries) narrowToRecent(ctx context.Context, s record.Selection, rows int64) (record.Selection, error) {
	newest, err := q.lastInstanceID(ctx)
	if err != nil {
		return s, err
	}
	if s.Before != 0 {
		newest = min(newest, s.Before)
	}
	s.After = max(s.After, newest-rows)
	return s, nil
}

// firstNarrowProbe returns the first probe that finds no more than [fewRows], or nil if there is none.
func (q Queries) firstNarrowProbe(ctx context.Context, probes []probe) (*probe, error) {
	for _, p := range probes {
		var bound arguments
		query := bound.bind(p.query, p.args...)
		few, err := q.hasAtMost(ctx, fewRows, query, bound.args...)
		if err != nil {
			return nil, err
		}
		if few {
			return &p, nil
		}
	}
	return nil, nil
}

// list runs the [listQuery].
func (q Queries) list(ctx context.Context, s record.Selection, within *probe, limit int) ([]*record.Instance, error) {
	query, args := listQuery(s, within, limit)
	return queryAll(ctx, q, instanceFields, query, args...)
}

// listQuery returns the query for a page of a list. Given a probe, it reads only the rows that the probe finds.
func listQuery(s record.Selection, within *probe, limit int) (query string, args []any) {
	c := listConditions(s, within)
	return selectInstances + c.where() + newestFirst("id", limit), c.args
}

// listConditions returns the conditions of the [listQuery].
func listConditions(s record.Selection, within *probe) *conditions {
	if within == nil {
		return selectionConditions(s, indexesForList(s))
	}
	c := selectionConditions(s, neitherIndex)
	c.add("id IN ("+within.query+")", within.args...)
	return c
}

// indexesForList allows the index of kinds or of archives only where the selection has no narrower term.
func indexesForList(s record.Selection) indexChoice {
	switch {
	case s.ArchiveID != "":
		// The index of the archives' own IDs starts with the column archive.
		return indexChoice{archive: true}
	case hasNarrowTerm(s):
		return neitherIndex
	case s.Kinds != nil && s.Corrected:
		// The second column of the index of kinds is corrected.
		return indexChoice{kind: true}
	case len(s.Archives) == 1:
		return indexChoice{archive: true}
	}
	return neitherIndex
}

// hasNarrowTerm tells whether a selection has a term whose own index is sure to lead to few rows.
func hasNarrowTerm(s record.Selection) bool {
	namesImage := s.UID != "" || s.ArchiveID != "" || s.Source != ""
	namesOwner := s.Study != "" || s.Patient != "" || s.HasIdentifier()
	return namesImage || namesOwner || s.OutdatedCervigrams || s.Disputed || s.Taught || s.Collection != ""
}
