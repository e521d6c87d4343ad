package api

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/internal/sheet"
)

const (
	mediaCSV       = "text/csv"
	mediaJSONLines = "application/jsonl"
)

// tableMediaTypes has the Content-Type for each value of the parameter format.
var tableMediaTypes = map[string]string{"csv": mediaCSV + "; charset=utf-8", "jsonl": mediaJSONLines}

// CohortRow is one image of a cohort: a line of JSON, or a row of CSV with columns of the same names.
type CohortRow struct {
	PatientID         string `json:"patient_id"`
	StudyInstanceUID  string `json:"study_instance_uid"`
	SeriesInstanceUID string `json:"series_instance_uid"`
	SOPInstanceUID    string `json:"sop_instance_uid"`
	StudyDate         string `json:"study_date"`
	Sex               string `json:"sex"`
	Age               *int   `json:"age"`
	Archive           string `json:"archive"`
	Station           string `json:"station"`
	Kind              string `json:"kind"`
	Modality          string `json:"modality"`
	Rows              int    `json:"rows"`
	Columns           int    `json:"columns"`

	// These are the parts of a tagged radiograph.
	Code       string   `json:"code,omitempty"`
	Meaning    string   `json:"meaning,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"`
	TaggedBy   string   `json:"tagged_by,omitempty"`

	// These are the parts of a cervigram.
	Stage     string `json:"stage,omitempty"`
	Histology string `json:"histology,omitempty"`
	HPV       string `json:"hpv,omitempty"`
	Swede     *int   `json:"swede_score,omitempty"`

	// Findings has those that were asked for. In CSV, each has a column of its name after "finding_".
	Findings map[string]FindingValue `json:"findings,omitempty"`

	// These come only with real identifiers.
	Issuer            string `json:"issuer,omitempty"`
	PatientName       string `json:"patient_name,omitempty"`
	BirthDate         string `json:"birth_date,omitempty"`
	AccessionNumber   string `json:"accession_number,omitempty"`
	SeriesDescription string `json:"series_description,omitempty"`

	// File is the path of the working copy within the tar file.
	File string `json:"file,omitempty"`
	// MarkingFile and MaskFile are the paths of a cervigram's marking and of its mask, if it has one.
	MarkingFile string `json:"marking,omitempty"`
	MaskFile    string `json:"mask,omitempty"`
	// Marking is no part of the table. It is nil unless the image is a cervigram that has one.
	Marking *cervigram.Marking `json:"-"`
	// LastRow is true in the last row alone. A table that has rows and lacks this one was cut short.
	LastRow bool `json:"last_row"`
}

func (c *call) presentMember(m cohorts.Member) *CohortRow {
	row := &CohortRow{
		PatientID:         m.PatientID,
		StudyInstanceUID:  m.StudyUID,
		SeriesInstanceUID: m.SeriesUID,
		SOPInstanceUID:    m.UID,
		StudyDate:         isoDate(m.StudyDate),
		Sex:               m.Sex,
		Age:               m.Age,
		Archive:           m.Archive,
		Station:           m.Station,
		Kind:              string(m.Kind),
		Modality:          m.Modality,
		Rows:              m.Rows,
		Columns:           m.Columns,
	}
	row.Findings = presentValues(m.Findings)
	if m.Tag != nil {
		row.Code = m.Tag.Code.String()
		row.Meaning = c.Radiographs.Hierarchy().Describe(m.Tag.Code)
		row.Confidence = &m.Tag.Confidence
		row.TaggedBy = "model"
		if m.Tag.ByPerson {
			row.TaggedBy = "person"
		}
	}
	if m.Cervigram != nil {
		row.Stage = m.Cervigram.Stage
		row.Histology = m.Cervigram.Histology
		row.HPV = m.Cervigram.HPV
		row.Swede = m.Cervigram.Swede
		row.Marking = m.Cervigram.Marking
	}
	if m.Identity != nil {
		row.Issuer = m.Identity.Issuer
		row.PatientName = m.Identity.Name
		row.BirthDate = isoDate(m.Identity.BirthDate)
		row.AccessionNumber = m.Identity.AccessionNumber
		row.SeriesDescription = m.Identity.SeriesDescription
	}
	return row
}

// cohortColumn is a column of a cohort in CSV.
type cohortColumn struct {
	heading string
	cell    func(*CohortRow) string
	// identifies marks a column that only a table with real identifiers has.
	identifies bool
	// guardsItself marks a column that applies [sheet.GuardFormula] itself, so that negative numbers stay numbers.
	guardsItself bool
}

var cohortColumns = []cohortColumn{
	{heading: "patient_id", cell: func(r *CohortRow) string { return r.PatientID }},
	{heading: "study_instance_uid", cell: func(r *CohortRow) string { return r.StudyInstanceUID }},
	{heading: "series_instance_uid", cell: func(r *CohortRow) string { return r.SeriesInstanceUID }},
	{heading: "sop_instance_uid", cell: func(r *CohortRow) string { return r.SOPInstanceUID }},
	{heading: "study_date", cell: func(r *CohortRow) string { return r.StudyDate }},
	{heading: "sex", cell: func(r *CohortRow) string { return r.Sex }},
	{heading: "age", cell: func(r *CohortRow) string { return optionalIntCell(r.Age) }},
	{heading: "archive", cell: func(r *CohortRow) string { return r.Archive }},
	{heading: "station", cell: func(r *CohortRow) string { return r.Station }},
	{heading: "kind", cell: func(r *CohortRow) string { return r.Kind }},
	{heading: "modality", cell: func(r *CohortRow) string { return r.Modality }},
	{heading: "rows", cell: func(r *CohortRow) string { return strconv.Itoa(r.Rows) }},
	{heading: "columns", cell: func(r *CohortRow) string { return strconv.Itoa(r.Columns) }},
	{heading: "code", cell: func(r *CohortRow) string { return r.Code }},
	{heading: "meaning", cell: func(r *CohortRow) string { return r.Meaning }},
	{heading: "confidence", cell: func(r *CohortRow) string { return optionalShareCell(r.Confidence) }},
	{heading: "tagged_by", cell: func(r *CohortRow) string { return r.TaggedBy }},
	{heading: "stage", cell: func(r *CohortRow) string { return r.Stage }},
	{heading: "histology", cell: func(r *CohortRow) string { return r.Histology }},
	{heading: "hpv", cell: func(r *CohortRow) string { return r.HPV }},
	{heading: "swede_score", cell: func(r *CohortRow) string { return optionalIntCell(r.Swede) }},
	{heading: "issuer", identifies: true, cell: func(r *CohortRow) string { return r.Issuer }},
	{heading: "patient_name", identifies: true, cell: func(r *CohortRow) string { return r.PatientName }},
	{heading: "birth_date", identifies: true, cell: func(r *CohortRow) string { return r.BirthDate }},
	{heading: "accession_number", identifies: true, cell: func(r *CohortRow) string { return r.AccessionNumber }},
	{heading: "series_description", identifies: true, cell: func(r *CohortRow) string { return r.SeriesDescription }},
	{heading: "file", cell: func(r *CohortRow) string { return r.File }},
	{heading: "last_row", cell: func(r *CohortRow) string { return strconv.FormatBool(r.LastRow) }},
}

func optionalIntCell(value *int) string {
	if value == nil {
		return ""
	}
	return strconv.Itoa(*value)
}

func optionalShareCell(share *float64) string {
	if share == nil {
		return ""
	}
	return strconv.FormatFloat(*share, 'f', 4, 64)
}

// cohortTable writes rows as they come. It holds each row back until the next, so that it can mark the last.
type cohortTable struct {
	write func(*CohortRow) error
	flush func() error
	// waiting is the row that has not been written yet, or nil.
	waiting *CohortRow
}

func (e *export) newTable(w io.Writer) *cohortTable {
	if e.in.Format == "jsonl" {
		lines := json.NewEncoder(w)
		return &cohortTable{
			write: func(row *CohortRow) error { return lines.Encode(row) },
			flush: func() error { return nil },
		}
	}

	columns := slices.Clone(cohortColumns)
	if !e.in.Identified {
		columns = slices.DeleteFunc(columns, func(column cohortColumn) bool { return column.identifies })
	}
	// The column last_row stays the last.
	columns = slices.Insert(columns, len(columns)-1, findingColumns(e.findings)...)
	if e.in.Markings {
		columns = slices.Insert(columns, len(columns)-1, markingColumns...)
	}
	cells := make([]string, len(columns))
	for n, column := range columns {
		cells[n] = column.heading
	}
	if e.in.Identified || len(e.findings) > 0 {
		// Only such a table has text that is not ASCII.
		cells[0] = byteOrderMark + cells[0]
	}
	table := csv.NewWriter(w)
	// The writer keeps an error, and returns it from the next call.
	_ = table.Write(cells)
	return &cohortTable{
		write: func(row *CohortRow) error {
			for n, column := range columns {
				cells[n] = column.cell(row)
				if !column.guardsItself {
					cells[n] = sheet.GuardFormula(cells[n])
				}
			}
			return table.Write(cells)
		},
		flush: func() error {
			table.Flush()
			return table.Error()
		},
	}
}

func (t *cohortTable) add(row *CohortRow) error {
	previous := t.waiting
	t.waiting = row
	if previous == nil {
		return nil
	}
	return t.write(previous)
}

// end writes the last row. Call it only if the cohort is whole.
func (t *cohortTable) end() error {
	if t.waiting != nil {
		t.waiting.LastRow = true
		if err := t.write(t.waiting); err != nil {
			return err
		}
	}
	return t.flush()
}
