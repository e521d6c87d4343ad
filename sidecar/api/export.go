package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"net/http"
	"strconv"
	"strings"
)

// maxExport bounds a table, which is built in memory and whose every row enters the audit log.
const maxExport = 10_000

type exportInput struct {
	Filters
	Archive []string `query:"archive"`
	Kind    string   `query:"kind" enum:"radiograph,cervigram"`
	Queue   string   `query:"queue" enum:"unsure,header_disagrees"`
}

func (c *call) exportInstances(ctx context.Context, in *exportInput) (*file, error) {
	list, err := c.listInstances(ctx, &listInput{Filters: in.Filters, Archive: in.Archive, Kind: in.Kind, Queue: in.Queue, Limit: maxExport})
	if err != nil {
		return nil, err
	}
	if list.NextPage != 0 {
		return nil, problemf(http.StatusUnprocessableEntity, "more than %d images match; narrow the filters", maxExport)
	}
	rows := [][]string{{
		"archive", "sop_instance_uid", "study_instance_uid", "study_date", "patient_id", "patient_name",
		"kind", "modality", "series_description", "code", "meaning", "confidence", "corrected_by", "report", "held",
	}}
	for _, r := range list.Instances {
		var confidence, correctedBy string
		if a := r.Annotation; a != nil {
			confidence, correctedBy = strconv.FormatFloat(a.Confidence, 'f', 4, 64), a.CorrectedBy
		}
		row := []string{
			r.Archive, r.SOPInstanceUID, r.StudyInstanceUID, r.StudyDate, r.Patient.ID, r.Patient.Name,
			r.Kind, r.Modality, r.Header.SeriesDescription, r.Code, r.Meaning, confidence, correctedBy,
			cmp.Or(r.Report, new(Report)).State, cmp.Or(r.Held, new(Held)).Reason,
		}
		for n := range row {
			row[n] = CSVText(row[n])
		}
		rows = append(rows, row)
	}
	table := bytes.NewBufferString("\ufeff") // without it, Excel does not read UTF-8
	err = csv.NewWriter(table).WriteAll(rows)
	return &file{"text/csv; charset=utf-8", table.Bytes()}, err
}

// CSVText keeps a spreadsheet from running a cell's text as a formula.
func CSVText(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
