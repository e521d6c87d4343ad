package findingtable

import (
	"regexp"
	"slices"

	"example.com/akin/sidecar/internal/sheet"
)

// This file recognises the tables that Akin has exported: a cohort, or the rows of the worklist. Their own columns
// describe the image, and are no findings. A person may have added columns that are.

// These columns tell that Akin wrote a table.
var (
	lastRowColumn     = sheet.Column{"last_row"}
	correctedByColumn = sheet.Column{"corrected_by"}
	heldColumn        = sheet.Column{"held"}
)

// These are the headings that describe the image in each sort of export.
var (
	cohortHeadings = []string{
		"patient_id", "series_instance_uid", "study_date", "sex", "age", "archive", "station", "kind", "modality",
		"rows", "columns", "code", "meaning", "confidence", "tagged_by", "issuer", "patient_name", "birth_date",
		"series_description", "marking", "mask", "last_row",
	}
	worklistHeadings = []string{
		"archive", "study_date", "patient_id", "patient_name", "kind", "modality", "series_description", "code",
		"meaning", "confidence", "corrected_by", "report", "held",
	}
)

// findingPrefix matches the start of the heading under which a cohort has a finding.
var findingPrefix = regexp.MustCompile(`(?i)^finding[_ ]`)

// describesImage is the reason why such a column holds no findings.
const describesImage = "is part of Akin's export"

func isCohort(anyRow sheet.Row) bool { return anyRow.Index(lastRowColumn) >= 0 }

func isWorklist(anyRow sheet.Row) bool {
	return anyRow.Index(correctedByColumn) >= 0 && anyRow.Index(heldColumn) >= 0
}

// isPartOfExport tells whether the column at an index is one with which an export describes the image.
func isPartOfExport(anyRow sheet.Row, index int) bool {
	isThis := func(heading string) bool { return anyRow.Index(sheet.Column{heading}) == index }
	switch {
	case isCohort(anyRow):
		return slices.ContainsFunc(cohortHeadings, isThis)
	case isWorklist(anyRow):
		return slices.ContainsFunc(worklistHeadings, isThis)
	}
	return false
}
