package api

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// maxExportRows bounds a table, since it is built in memory and every row enters the audit log.
const maxExportRows = 10_000

// byteOrderMark starts a table. Without it, Excel does not read the table as UTF-8.
const byteOrderMark = "\ufeff"

func (s *server) exportRoutes() {
	handleRaw(s, (*call).exportInstances, operation{
		id:       "export-instances",
		route:    "GET " + Prefix + "/instances.csv",
		summary:  "List the indexed images as a table for a spreadsheet",
		role:     access.Reader,
		produces: []string{"text/csv"},
	})
}

// exportColumns are the columns of the table, in their order.
var exportColumns = []struct {
	heading string
	cell    func(*Record) string
}{
	{"archive", func(r *Record) string { return r.Archive }},
	{"sop_instance_uid", func(r *Record) string { return r.SOPInstanceUID }},
	{"study_instance_uid", func(r *Record) string { return r.StudyInstanceUID }},
	{"study_date", func(r *Record) string { return r.StudyDate }},
	{"patient_id", func(r *Record) string { return r.Patient.ID }},
	{"patient_name", func(r *Record) string { return r.Patient.Name }},
	{"kind", func(r *Record) string { return r.Kind }},
	{"modality", func(r *Record) string { return r.Modality }},
	{"series_description", func(r *Record) string { return r.Header.SeriesDescription }},
	{"code", func(r *Record) string { return r.Code }},
	{"meaning", func(r *Record) string { return r.Meaning }},
	{"confidence", confidenceCell},
	{"corrected_by", correctedByCell},
	{"report", reportCell},
	{"held", heldCell},
}

func (c *call) exportInstances(ctx context.Context, in *ListFilters) (*file, error) {
	asList := listInput{ListFilters: *in, Limit: maxExportRows}
	list, err := c.listInstances(ctx, &asList)
	if err != nil {
		return nil, err
	}
	if list.NextPage != 0 {
		const format = "more than %d images match; narrow the filters, or use `akin export`"
		plain := fmt.Sprintf("more than %d images match; narrow the filters", maxExportRows)
		return nil, record.WithPlainText(problemf(http.StatusUnprocessableEntity, format, maxExportRows), plain)
	}

	var headings []string
	for _, column := range exportColumns {
		headings = append(headings, column.heading)
	}
	rows := [][]string{headings}
	for _, r := range list.Instances {
		row := make([]string, len(exportColumns))
		for n, column := range exportColumns {
			row[n] = sheet.GuardFormula(column.cell(r))
		}
		rows = append(rows, row)
	}

	table := bytes.NewBufferString(byteOrderMark)
	if err := csv.NewWriter(table).WriteAll(rows); err != nil {
		return nil, err
	}
	return &file{ContentType: "text/csv; charset=utf-8", Body: table.Bytes()}, nil
}

func confidenceCell(r *Record) string {
	if r.Annotation == nil {
		return ""
	}
	return fmt.Sprintf("%.4f", r.Annotation.Confidence)
}

func correctedByCell(r *Record) string {
	if r.Annotation == nil {
		return ""
	}
	return r.Annotation.CorrectedBy
}

func reportCell(r *Record) string {
	if r.Report == nil {
		return ""
	}
	return r.Report.State
}

func heldCell(r *Record) string {
	if r.Held == nil {
		return ""
	}
	return r.Held.Reason
}
