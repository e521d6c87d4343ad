// Package findingtable loads findings from a table, for every kind of image.
//
// [Read] tells the columns that name an image from those that hold findings. [Loader.Load] finds the images of each
// row, checks every cell by the rules of their kind, and only then has the catalogue save anything.
//
// [ReadImport] reads a table of files that are still to be imported. Their findings then take the same way.
package findingtable

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// These are the names under which each key is recognised.
var (
	imageColumn     = sheet.Column{"sop_instance_uid", "image_uid", "instance_uid", "sop_uid"}
	studyColumn     = sheet.Column{"study_instance_uid", "study_uid"}
	uidColumn       = sheet.Column{"uid"}
	fileColumn      = sheet.Column{"file", "filename", "file_path", "image_path", "image_file", "path"}
	accessionColumn = sheet.Column{"accession_number", "accession", "accession_no"}

	keyColumns = []sheet.Column{imageColumn, studyColumn, uidColumn, fileColumn, accessionColumn}

	// patientColumn only goes with an accession number.
	patientColumn = sheet.Column{"patient_id", "patient", "mrn"}
)

// maxProblems is how many wrong lines an error names.
const maxProblems = 10

// Faulty is the error of a table that cannot be used as it is. Nothing of such a table is saved.
type Faulty string

func (f Faulty) Error() string { return string(f) }

// problems collects the first few wrong lines of a table.
type problems []string

func (p *problems) add(line int, err error) {
	if err != nil && len(*p) < maxProblems {
		*p = append(*p, fmt.Sprintf("line %d: %v", line, err))
	}
}

func (p problems) err() error {
	if p == nil {
		return nil
	}
	return Faulty(strings.Join(p, "\n"))
}

// Table is a table of findings whose keys have been read.
type Table struct {
	columns []*column
	rows    []row
}

// row is a line of a table.
type row struct {
	sheet.Row
	key
}

// key names the images of a row. It has a UID, a file or an accession number, and no more than it takes to find them.
type key struct {
	image, study string
	// uid is that of an image or of a study.
	uid  string
	file string
	// patientID may be set only with accession.
	accession, patientID string
}

// Read reads CSV as spreadsheets save it. The error is a [Faulty].
func Read(file io.Reader) (*Table, error) {
	lines, err := sheet.Read(file, keyColumns, findings.Columns)
	if err != nil {
		return nil, Faulty(err.Error())
	}
	table := &Table{columns: readColumns(lines)}
	if !slices.ContainsFunc(table.columns, (*column).holdsFindings) {
		return nil, Faulty("no column holds findings; " + table.reasonsToIgnore())
	}

	var wrong problems
	keys := newKeyReader(lines[0])
	for _, line := range lines {
		k, err := keys.read(line)
		wrong.add(line.Line, err)
		table.rows = append(table.rows, row{Row: line, key: k})
	}
	if wrong != nil {
		return nil, wrong.err()
	}
	return table, nil
}

// NamesFiles tells whether any row names its image by the file that it was imported from.
func (t *Table) NamesFiles() bool {
	return slices.ContainsFunc(t.rows, func(r row) bool { return r.file != "" })
}

func (t *Table) reasonsToIgnore() string {
	var reasons []string
	for _, c := range t.columns {
		reasons = append(reasons, fmt.Sprintf("%.40q %s", c.heading, c.ignored))
	}
	return strings.Join(reasons, "; ")
}

// keyReader has the index of each key's column.
type keyReader struct{ image, study, uid, file, accession, patient int }

func newKeyReader(anyRow sheet.Row) keyReader {
	return keyReader{
		image:     anyRow.Index(imageColumn),
		study:     anyRow.Index(studyColumn),
		uid:       anyRow.Index(uidColumn),
		file:      anyRow.Index(fileColumn),
		accession: anyRow.Index(accessionColumn),
		patient:   anyRow.Index(patientColumn),
	}
}

// read returns the most exact key that a row has. A study's UID narrows the others.
func (r keyReader) read(line sheet.Row) (key, error) {
	image := line.Cell(r.image)
	study := line.Cell(r.study)
	uid := line.Cell(r.uid)
	for _, text := range []string{image, study} {
		if text != "" && !dicomio.LooksLikeUID(text) {
			return key{}, fmt.Errorf("%.70q is no UID", text)
		}
	}
	accession := sheet.WithoutFraction(sheet.UnlessMissing(line.Cell(r.accession)))
	switch {
	case image != "":
		return key{image: image, study: study}, nil
	// Beside another key, a column of this name may well number the rows.
	case dicomio.LooksLikeUID(uid) && strings.Contains(uid, "."):
		return key{uid: uid, study: study}, nil
	case record.SourceKey(line.Cell(r.file)) != "":
		return key{file: line.Cell(r.file), study: study}, nil
	case study != "":
		return key{study: study}, nil
	case accession != "":
		patientID := sheet.WithoutFraction(sheet.UnlessMissing(line.Cell(r.patient)))
		return key{accession: accession, patientID: patientID}, checkNotRounded("accession number", accession)
	case uid != "":
		return key{}, fmt.Errorf("%.70q is no UID", uid)
	}
	return key{}, errors.New("the row names no image, study, accession number or file")
}

// roundedNumber matches what a spreadsheet makes of a long ID, such as 1.23E+11.
var roundedNumber = regexp.MustCompile(`(?i)^\d([.,]\d+)?e\+\d+$`)

// checkNotRounded returns an error if a spreadsheet has rounded an ID. what says which sort of ID it is.
func checkNotRounded(what, id string) error {
	if roundedNumber.MatchString(id) {
		return fmt.Errorf("the %s %q is a number that a spreadsheet has rounded; format the column as text", what, id)
	}
	return nil
}
