package findingtable

import (
	"fmt"
	"io"
	"slices"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// These are the names under which each column of an import is recognised.
var (
	importedFileColumn = slices.Concat(fileColumn, sheet.Column{"image", "image_name", "photo", "photograph", "image_id"})
	filedPatientColumn = slices.Concat(patientColumn, sheet.Column{
		"patient_no", "patient_nr", "patient_number", "pid", "subject", "subject_id", "participant", "participant_id",
	})
	visitColumn = slices.Concat(
		sheet.Column{"visit", "visit_id", "visit_no", "visit_nr", "visit_number", "examination", "exam_id"},
		studyColumn,
	)
	dateColumn    = sheet.Column{"date", "visit_date", "study_date", "exam_date", "examination_date"}
	markingColumn = sheet.Column{"marking", "markings", "marking_file"}

	importColumns = []sheet.Column{importedFileColumn, filedPatientColumn, visitColumn, dateColumn, markingColumn}

	// issuerColumn is not kept, since all imported patients have one issuer.
	issuerColumn = sheet.Column{"issuer", "issuer_of_patient_id"}

	// kindColumn is read only in the table of an export.
	kindColumn = sheet.Column{"kind"}
)

// Import is a table of files to import.
type Import struct {
	Files []*File
	// HasPatients tells that a column names the patients.
	HasPatients bool
	// Ignored has the columns that say nothing which Akin keeps.
	Ignored []ColumnUse
	// WithoutFile has the lines of an export that are passed over, because it has no picture for them.
	WithoutFile []int

	// columns are those that hold findings, or the stage.
	columns []*column
	// isExport tells that Akin wrote the table.
	isExport bool
}

// File is one file of an [Import], with what the table says of it.
type File struct {
	Line int
	// Path is where the file was found.
	Path   string
	Filing record.Filing
	// IsCervigram tells that the table, or the person who imports it, says so.
	IsCervigram bool
	// Marking is the path of the file that has the marking, or the JSON itself, or "".
	Marking string

	row sheet.Row
	// own has the cells that have a fixed meaning for a cervigram.
	own findings.Cells
}

// HasStage tells that the table gives the file's stage.
func (f *File) HasStage() bool { return f.own.Stage != nil }

// ImportOptions say how to read the table of an import.
type ImportOptions struct {
	// Folders are those to which the table's paths may be relative. The first that has a file counts.
	Folders []string
	// Cervigrams tells that the files are cervigrams. A table in which any row has a marking or a stage says so itself.
	Cervigrams bool
}

// ReadImport reads CSV as spreadsheets save it, checks every cell, and finds every file. The error is a [Faulty].
func ReadImport(file io.Reader, options ImportOptions) (*Import, error) {
	lines, err := sheet.Read(file, []sheet.Column{importedFileColumn}, slices.Concat(importColumns, findings.Columns))
	if err != nil {
		return nil, Faulty(err.Error())
	}
	table := &Import{HasPatients: lines[0].Index(filedPatientColumn) >= 0, isExport: isCohort(lines[0])}
	table.sortColumns(lines)
	reader := newFileReader(table, lines, options)

	var wrong problems
	byPath := map[string]*File{}
	for _, line := range lines {
		if table.isExport && line.Text(importedFileColumn...) == "" {
			// The working copy of this image was damaged.
			table.WithoutFile = append(table.WithoutFile, line.Line)
			continue
		}
		f, err := reader.read(line)
		switch {
		case err != nil:
			wrong.add(line.Line, err)
		case byPath[f.Path] != nil:
			wrong.add(line.Line, checkRepeats(f, byPath[f.Path]))
		default:
			byPath[f.Path] = f
			table.Files = append(table.Files, f)
		}
	}
	checkIssuers(table.Files, &wrong)
	shareWithinVisits(table.Files, &wrong)
	if wrong != nil {
		return nil, wrong.err()
	}
	return table, nil
}

// sortColumns tells the columns that hold findings from those that file an image, and from those that are not kept.
func (t *Import) sortColumns(lines []sheet.Row) {
	for _, c := range readColumns(lines) {
		isThis := func(names sheet.Column) bool { return lines[0].Index(names) == c.index }
		switch {
		case slices.ContainsFunc(importColumns, isThis):
		case t.isExport && (c.ignored == describesImage || slices.ContainsFunc(keyColumns, isThis)):
			// Nobody expects the columns that Akin itself has added to be kept.
		case c.holdsFindings():
			t.columns = append(t.columns, c)
		default:
			t.Ignored = append(t.Ignored, ColumnUse{Heading: c.heading, Ignored: c.ignored})
		}
	}
}

// checkRepeats returns an error unless a row only repeats an earlier one for the same file.
func checkRepeats(later, first *File) error {
	for index := range max(later.row.Width(), first.row.Width()) {
		isPath := index == first.row.Index(importedFileColumn)
		if !isPath && later.row.Cell(index) != first.row.Cell(index) {
			return fmt.Errorf("line %d has the same file, and says something else of it; keep one of the rows", first.Line)
		}
	}
	return nil
}

// checkIssuers finds the rows that would make one patient of two, who have the same ID from different issuers.
func checkIssuers(files []*File, wrong *problems) {
	firstOfID := map[string]*File{}
	for _, f := range files {
		issuer := f.row.Text(issuerColumn...)
		if issuer == "" || f.Filing.PatientID == "" {
			continue
		}
		first := firstOfID[f.Filing.PatientID]
		if first == nil {
			firstOfID[f.Filing.PatientID] = f
		} else if first.row.Text(issuerColumn...) != issuer {
			const format = "line %d has the same patient ID from another issuer; give the two patients different IDs"
			wrong.add(f.Line, fmt.Errorf(format, first.Line))
		}
	}
}
