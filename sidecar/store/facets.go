package store

import (
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// facetColumns lists the columns of the table instances that hold the [record.Facets], but for the ID.
// Their order is that of [facetScanner.fields].
func facetColumns() []string {
	columns := []string{"kind", "archive", "code", "study_date", "patient"}
	for _, attribute := range record.HeaderAttributes {
		columns = append(columns, attribute.Name)
	}
	return columns
}

// joinedFacetColumns returns the [facetColumns] for a query with a LEFT JOIN of the table instances as i.
// They are empty where the join finds no instance.
func joinedFacetColumns() string {
	columns := facetColumns()
	for n, column := range columns {
		columns[n] = "COALESCE(i." + column + ", '')"
	}
	return strings.Join(columns, ", ")
}

// facetScanner reads facets from one row after another. Each row starts with an ID and the [facetColumns].
type facetScanner struct {
	scanned record.Facets
	code    string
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
	fields := []any{&f.Instance, kind, &f.Archive, &s.code, &f.Date, &f.Patient}
	for n := range f.Header {
		fields = append(fields, &f.Header[n])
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
	return s.scanned, nil
}
