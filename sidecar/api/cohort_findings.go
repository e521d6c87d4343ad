package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// parseFindingNames reads the parameter with_findings. It returns each name once.
func parseFindingNames(typed []string) ([]string, error) {
	var names []string
	for _, text := range typed {
		name, err := record.FindingName(text)
		if err != nil {
			return nil, problemf(http.StatusBadRequest, "with_findings: %v", err)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// findingColumns returns a cohort's column for each of some findings.
func findingColumns(names []string) []cohortColumn {
	var columns []cohortColumn
	for _, name := range names {
		cell := func(r *CohortRow) string {
			value := r.Findings[name]
			if value.Number != nil {
				return strconv.FormatFloat(*value.Number, 'f', -1, 64)
			}
			return sheet.GuardFormula(cmp.Or(value.Category, value.Text))
		}
		columns = append(columns, cohortColumn{heading: "finding_" + name, cell: cell, guardsItself: true})
	}
	return columns
}
