package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/intake"
)

const (
	// recentRows is how far back a filtered list reads before it asks an index.
	recentRows = 5000
	// fewRows is the most matches that are quicker to collect from an index than to meet in the table.
	fewRows = 100_000
)

// Instances returns up to limit of the selected records, newest first.
//
// Reading the table from its end fills most pages at once. Where that fails, and few rows
// pass one of the filters, only those are read.
func (q Queries) Instances(ctx context.Context, s Selection, limit int) ([]*Instance, error) {
	probes := s.probes()
	if probes == nil {
		return q.listed(ctx, s, nil, limit)
	}
	last, err := q.lastID(ctx)
	if err != nil {
		return nil, err
	}
	recent := s
	recent.After = max(s.After, min(last, cmp.Or(s.Before, last))-recentRows)
	if found, err := q.listed(ctx, recent, nil, limit); len(found) == limit || recent.After == s.After || err != nil {
		return found, err
	}
	for _, p := range probes {
		c := new(conditions)
		c.add(p.query, p.args...)
		if few, err := q.atMost(ctx, fewRows, c.terms[0], c.args); err != nil {
			return nil, err
		} else if few {
			return q.listed(ctx, s, &p, limit)
		}
	}
	return q.listed(ctx, s, nil, limit)
}

func (q Queries) lastID(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT COALESCE(MAX(id), 0) FROM instances`)
}

func (q Queries) listed(ctx context.Context, s Selection, within *probe, limit int) ([]*Instance, error) {
	query, args := s.listing(within, limit)
	return list(ctx, q, instanceFields, query, args...)
}

func (s Selection) listing(within *probe, limit int) (query string, args []any) {
	c := s.conditions(s.steer())
	if within != nil {
		c = s.conditions("kind"+unindexed, "archive"+unindexed)
		c.add("id IN ("+within.query+")", within.args...)
	}
	return selectInstances + c.where() + newest("id", limit), c.args
}

// steer returns how to name the columns kind and archive in a list. Their indexes help only where
// nothing narrower is asked, and SQLite, which has no statistics, would read and sort a whole archive by them.
func (s Selection) steer() (kind, archive string) {
	kind, archive = "kind"+unindexed, "archive"+unindexed
	switch {
	case s.ArchiveID != "":
		archive = "archive"
	case s.pinpoints():
	case s.Kinds != nil && (s.Corrected || !slices.Contains(s.Kinds, intake.Radiograph)):
		kind = "kind"
	case len(s.Archives) == 1:
		archive = "archive"
	}
	return kind, archive
}

// pinpoints tells whether the selection has a term whose own index leads to few rows.
func (s Selection) pinpoints() bool {
	return s.ArchiveID+s.UID+s.Study+s.Patient+s.Source != "" || s.Unsettled || s.Disputed
}

// probe is a query that an index answers, for the IDs of the rows that pass one filter. Each ? stands for an argument.
type probe struct {
	query string
	args  []any
}

// matchingCodes steps through the index from each code to the next, since a pattern may start with a wildcard.
const matchingCodes = `WITH RECURSIVE codes (known) AS (
		SELECT MIN(code) FROM instances WHERE kind <> ''
		UNION ALL SELECT (SELECT MIN(code) FROM instances WHERE kind <> '' AND code > known) FROM codes WHERE known IS NOT NULL)
	SELECT known FROM codes WHERE known LIKE ?`

// probes repeats the conditions of the partial indexes word for word.
func (s Selection) probes() (probes []probe) {
	if s.pinpoints() {
		return nil
	}
	add := func(term string, args ...any) {
		probes = append(probes, probe{`SELECT id FROM instances WHERE kind <> '' AND ` + term, args})
	}
	if s.Stale != nil {
		probes = append(probes, s.Stale.probe())
	}
	if s.Modalities != nil {
		term, args := among("modality", s.Modalities)
		add(term, args...)
	}
	if !s.Code.IsUnknown() {
		add("code IN ("+matchingCodes+")", s.codePattern())
	}
	if s.From+s.To != "" {
		add("study_date >= ? AND study_date <= ?", cmp.Or(s.From, "0"), cmp.Or(s.To, "99999999"))
	}
	if s.Below != nil {
		add("model <> '' AND confidence < ?", *s.Below)
	}
	return probes
}

// probe asks for both sides of each version, as no index serves an inequality.
func (v Versions) probe() (p probe) {
	var sides []string
	differs := func(column string, value any) {
		sides = append(sides, `SELECT id FROM instances WHERE `+column+` < ?`, `SELECT id FROM instances WHERE `+column+` > ?`)
		p.args = append(p.args, value, value)
	}
	differs("signature_version", radiograph.SignatureVersion)
	if v.Model != "" {
		differs("kind <> '' AND model", v.Model)
	}
	if v.Encoder != "" {
		differs("kind <> '' AND encoder", v.Encoder)
	}
	p.query = strings.Join(sides, " UNION ALL ")
	return p
}

// Pages calls visit with all the selected records, a page at a time, newest
// first. No query is open during a call, so visit may change the store.
func (q Queries) Pages(ctx context.Context, s Selection, visit func([]*Instance) error) error {
	for {
		page, err := q.Instances(ctx, s, 256)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		s.Before = page[len(page)-1].ID
	}
}
