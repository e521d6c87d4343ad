package findings

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// Row is a line of a table of findings. At least one of Image, Study and File names its case.
type Row struct {
	Line               int
	Image, Study, File string
	record.Findings
	// Stage is nil where the row gives none.
	Stage *cervigram.Stage
}

// These are the names under which each column is recognised.
var (
	imageColumn = []string{"sop_instance_uid", "image_uid"}
	studyColumn = []string{"study_instance_uid", "study_uid"}
	fileColumn  = []string{"file", "filename"}
	hpvColumn   = []string{"hpv", "hpv_status", "hpv_result"}
	swedeColumn = []string{"swede_score", "swede"}
	noteColumn  = []string{"note", "notes", "comment"}
)

// maxProblems is how many wrong lines an error names.
const maxProblems = 10

// ReadTable reads CSV as spreadsheets save it. The error names the first few lines that are wrong.
func ReadTable(file io.Reader) ([]Row, error) {
	keys := []sheet.Column{imageColumn, studyColumn, fileColumn}
	values := []sheet.Column{{"histology"}, {"stage"}, hpvColumn, swedeColumn, noteColumn}
	table, err := sheet.Read(file, keys, values)
	if err != nil {
		return nil, err
	}
	var rows []Row
	var problems []error
	for _, cells := range table {
		row, err := readRow(cells)
		rows = append(rows, row)
		if err != nil && len(problems) < maxProblems {
			problems = append(problems, fmt.Errorf("line %d: %w", cells.Line, err))
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return rows, nil
}

func readRow(cells sheet.Row) (r Row, err error) {
	r = Row{
		Line:  cells.Line,
		Image: cells.Text(imageColumn...),
		Study: cells.Text(studyColumn...),
		File:  cells.Text(fileColumn...),
		Findings: record.Findings{
			Histology: sheet.UnlessMissing(cells.Text("histology")),
			HPV:       sheet.UnlessMissing(cells.Text(hpvColumn...)),
			Note:      cells.Text(noteColumn...),
		},
	}
	for _, uid := range []string{r.Image, r.Study} {
		if uid != "" && !dicomio.ValidUID(uid) {
			return r, fmt.Errorf("%.70q is no UID", uid)
		}
	}
	if r.Image+r.Study+r.File == "" {
		return r, errors.New("the row names no image, study or file")
	}
	if text := sheet.UnlessMissing(cells.Number(swedeColumn...)); text != "" {
		score, err := strconv.Atoi(text)
		if err != nil {
			return r, fmt.Errorf("the Swede score %.20q is not a whole number; leave the cell empty if there is none", text)
		}
		r.Swede = &score
	}
	if text := sheet.UnlessMissing(cells.Text("stage")); text != "" {
		if r.Image+r.File == "" {
			return r, errors.New("a stage belongs to one image, and the row names only a study")
		}
		r.Stage = new(cervigram.Stage)
		if err := r.Stage.UnmarshalText([]byte(text)); err != nil {
			return r, err
		}
	}
	r.Findings, err = Normalise(r.Findings)
	return r, err
}
