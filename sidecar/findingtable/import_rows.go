package findingtable

import (
	"errors"
	"fmt"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// This file reads one row of an import: its file, its filing, its marking and its findings.

// fileReader reads the rows of an import.
type fileReader struct {
	table      *Import
	folders    []*sheet.Folder
	dates      sheet.Dates
	cervigrams bool
}

func newFileReader(table *Import, lines []sheet.Row, options ImportOptions) *fileReader {
	r := &fileReader{table: table, cervigrams: options.Cervigrams}
	for _, root := range options.Folders {
		r.folders = append(r.folders, &sheet.Folder{Root: root})
	}
	var dates []string
	for _, line := range lines {
		dates = append(dates, r.cell(line, dateColumn))
		// A table of radiographs may have the stage of a disease, which does not read as that of an examination.
		own, _ := findings.ReadCells(line, false)
		r.cervigrams = r.cervigrams || isKnownStage(own.Stage) || r.cell(line, markingColumn) != ""
	}
	r.dates = sheet.DatesIn(dates)
	return r
}

func isKnownStage(stage *cervigram.Stage) bool {
	return stage != nil && *stage != cervigram.UnknownStage
}

// cell returns a row's cell in a column, or "" if it has no value.
func (r *fileReader) cell(line sheet.Row, names sheet.Column) string {
	return sheet.UnlessMissing(line.Text(names...))
}

func (r *fileReader) read(line sheet.Row) (f *File, err error) {
	f = &File{Line: line.Line, IsCervigram: r.cervigrams, row: line}
	if r.table.isExport {
		f.IsCervigram = r.cell(line, kindColumn) == string(record.Cervigram)
	}
	name := line.Text(importedFileColumn...)
	if name == "" {
		return nil, errors.New("the row names no file")
	}
	f.Path, err = r.find(name)
	if err != nil {
		return nil, err
	}
	f.Filing, err = r.readFiling(line)
	if err != nil {
		return nil, err
	}
	f.Marking = r.cell(line, markingColumn)
	if f.Marking != "" && !strings.HasPrefix(f.Marking, "{") {
		f.Marking, err = r.find(f.Marking)
		if err != nil {
			return nil, fmt.Errorf("marking: %w", err)
		}
	}
	return f, r.readFindings(f)
}

// find returns the path of a file in the first folder that has it. The error is that of the first folder.
func (r *fileReader) find(name string) (string, error) {
	var failures []error
	for _, folder := range r.folders {
		path, err := folder.Find(name)
		if err == nil {
			return path, nil
		}
		failures = append(failures, err)
	}
	return "", failures[0]
}

func (r *fileReader) readFiling(line sheet.Row) (filing record.Filing, err error) {
	// The leading zeros of a patient's ID are part of it.
	filing.PatientID = sheet.WithoutFraction(r.cell(line, filedPatientColumn))
	if err := checkNotRounded("patient", filing.PatientID); err != nil {
		return filing, err
	}
	filing.Visit = sheet.PlainNumber(r.cell(line, visitColumn))
	if r.table.isExport && filing.PatientID == "" {
		// Akin counts a study without a patient ID as a patient of its own.
		filing.PatientID = filing.Visit
	}
	if date := r.cell(line, dateColumn); date != "" {
		filing.Date, err = r.dates.Parse(date)
		if err != nil {
			return filing, err
		}
	}
	return filing, filing.Check()
}

// readFindings checks all of a row's findings, and keeps those that have a fixed meaning.
func (r *fileReader) readFindings(f *File) (err error) {
	if f.IsCervigram {
		f.own, err = findings.ReadCells(f.row, false)
		if err != nil {
			return err
		}
		if !isKnownStage(f.own.Stage) {
			f.own.Stage = nil
		}
	}
	for _, c := range r.table.columns {
		if c.ofCervigrams && f.IsCervigram {
			continue
		}
		value, _, err := c.value(f.row)
		if err == nil {
			_, err = value.Spell()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}
