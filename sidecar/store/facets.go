package store

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// facetColumns lists the columns of the table instances that hold the [record.Facets], but for the ID.
// Their order is that of [facetScanner.fields].
func facetColumns() []string {
	columns := slices.Concat(traitColumns, []string{"kind", "archive", "code", "study_date", "patient"})
	for _, attribute := range record.HeaderAttributes {
		if !attribute.Identifying {
			columns = append(columns, attribute.Name)
		}
	}
	return columns
}

// traitColumns hold the [record.Traits], which are numbers. The other facets are text.
var traitColumns = []string{"tag_confidence", "age", "flaws"}

// joinedFacetColumns returns the [facetColumns] for a query with a LEFT JOIN of the table instances as i.
// They are empty where the join finds no instance.
func joinedFacetColumns() string {
	columns := facetColumns()
	for n, column := range columns {
		empty := "''"
		if slices.Contains(traitColumns, column) {
			empty = "0"
		}
		columns[n] = "COALESCE(i." + column + ", " + empty + ")"
	}
	return strings.Join(columns, ", ")
}

// facetScanner reads facets from one row after another. Each row starts with an ID and the [facetColumns].
type facetScanner struct {
	scanned record.Facets
	code    string
	age     int64
	flaws   int64
	// parsed remembers the codes that have been met, since millions of rows share a few hundred.
	parsed map[string]irma.Code
}

func newFacetScanner() *facetScanner {
	// The code is empty in a row that has no instance.
	return &facetScanner{parsed: map[string]irma.Code{"": {}}}
}

// fields returns where the columns of a row go: first those of the facets, and then the others that are given.
func (s *facetScanner) fields(others ...any) []any {
	f := &s.scanned
	// Scanning into a plain string is quicker than into a named type, which takes reflection.
	kind := (*string)(&f.Kind)
	fields := []any{&f.Instance, &f.Confidence, &s.age, &s.flaws, kind, &f.Archive, &s.code, &f.Date, &f.Patient}
	for n, attribute := range record.HeaderAttributes {
		if !attribute.Identifying {
			fields = append(fields, &f.Header[n])
		}
	}
	return append(fields, others...)
}

// facets returns those of the row that was scanned last.
func (s *facetScanner) facets() (record.Facets, error) {
	code, known := s.parsed[s.code]
	if !known {
		var err error
		code, err = irma.ParseCode(s.code)
		if err != nil {
			return record.Facets{}, err
		}
		s.parsed[s.code] = code
	}
	s.scanned.Code = code
	s.scanned.Age = int16(s.age)
	s.scanned.Flaws = record.Flaws(s.flaws)
	return s.scanned, nil
}
