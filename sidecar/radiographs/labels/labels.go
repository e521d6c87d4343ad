// Package labels reads lists of images with their IRMA codes: CSV as people and spreadsheets save it,
// and the label files of ImageCLEF.
//
// However a list is saved, it gives the same rows, or an error that names the line and the cause.
package labels

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sheet"
)

// Row is one labelled image.
type Row struct {
	// Line is where the row starts in the file, from 1.
	Line int
	// File is the image as the list names it, and Path is where it was found.
	File, Path string
	// Code is irma.Unknown for an image that ImageCLEF marks as clutter.
	Code irma.Code
	// Fold and Patient are empty if the list does not give them, or has a mark such as NA for them.
	Fold, Patient string
}

// Options are for lists whose images or classes are kept elsewhere, as ImageCLEF's are.
type Options struct {
	// Images is the folder that holds the images. By default it is the list's own.
	Images string
	// Classes is a file with a class number and its code on each line. With it, the list gives class numbers.
	Classes string
	// Column names the column to read, such as "07_irma_code", in place of "code" or "class".
	Column string
}

// maxProblems is how many bad rows one error lists.
const maxProblems = 10

// Read reads a list whose images are named relative to it. See Options.Read.
func Read(path string) ([]Row, error) { return Options{}.Read(path) }

// Read reads a list and checks that each image exists. It returns at least one row, and each image once.
func (o Options) Read(path string) ([]Row, error) {
	rows, err := o.read(path)
	if err != nil {
		return nil, fmt.Errorf("labels %s: %w", path, err)
	}
	return rows, nil
}

func (o Options) read(path string) ([]Row, error) {
	codeOf := parseCode
	codeColumns := []string{"code", "irma_code"}
	if o.Classes != "" {
		classes, err := readClasses(o.Classes)
		if err != nil {
			return nil, fmt.Errorf("classes %s: %w", o.Classes, err)
		}
		codeOf = classes.code
		codeColumns = []string{"class"}
	}
	if o.Column != "" {
		codeColumns = []string{o.Column}
	}
	table, err := sheet.ReadList(path, []string{"file", "image_id", "filename"}, codeColumns)
	if err != nil {
		return nil, err
	}

	images := sheet.Folder{Root: cmp.Or(o.Images, filepath.Dir(path))}
	byPath := map[string]Row{}
	var rows []Row
	var problems []error
	for _, cells := range table {
		row, err := parseRow(cells, codeOf, &images)
		if err == nil {
			first, repeated := byPath[row.Path]
			if repeated {
				err = row.checkAgreesWith(first)
			} else {
				byPath[row.Path] = row
				rows = append(rows, row)
			}
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", cells.Line, err))
		}
	}
	if len(problems) > maxProblems {
		summary := fmt.Errorf("and %d more rows with a problem", len(problems)-maxProblems)
		problems = append(problems[:maxProblems], summary)
	}
	return rows, errors.Join(problems...)
}

// parseRow reads the code of a row with codeOf, and finds its image.
func parseRow(cells sheet.Row, codeOf func(string) (irma.Code, error), images *sheet.Folder) (Row, error) {
	if cells.Key == "" {
		return Row{}, errors.New("the row names no file")
	}
	code, err := codeOf(cells.Value)
	if err != nil {
		return Row{}, err
	}
	path, err := images.Find(cells.Key)
	if err != nil {
		return Row{}, err
	}
	return Row{
		Line: cells.Line,
		File: cells.Key,
		Path: path,
		Code: code,
		Fold: sheet.PlainNumber(sheet.UnlessMissing(cells.Fold)),
		// The leading zeros of a patient's ID are part of it.
		Patient: sheet.WithoutFraction(sheet.UnlessMissing(cells.Patient)),
	}, nil
}

// checkAgreesWith returns an error if a repeated row differs from the first one for its image.
func (r Row) checkAgreesWith(first Row) error {
	fields := []struct{ name, repeated, first string }{
		{"code", r.Code.String(), first.Code.String()},
		{"fold", r.Fold, first.Fold},
		{"patient", r.Patient, first.Patient},
	}
	for _, field := range fields {
		if field.repeated != field.first {
			const format = "%s has the %s %q, but %q on line %d; keep one of the rows"
			return fmt.Errorf(format, r.File, field.name, field.repeated, field.first, first.Line)
		}
	}
	return nil
}
