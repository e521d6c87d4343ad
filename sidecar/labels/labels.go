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

// Options serve lists that do not stand alone, as ImageCLEF's do not.
type Options struct {
	// Images is the folder that holds the images. By default it is the list's own.
	Images string
	// Classes is a file with a class number and its code on each line. With it, the list gives class numbers.
	Classes string
	// Column names the column to read, such as "07_irma_code", in place of "code" or "class".
	Column string
}

// maxProblems is how many bad rows one error tells of.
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
	parse, names := parseCode, []string{"code", "irma_code"}
	if o.Classes != "" {
		classes, err := readClasses(o.Classes)
		if err != nil {
			return nil, fmt.Errorf("classes %s: %w", o.Classes, err)
		}
		parse, names = classes.code, []string{"class"}
	}
	if o.Column != "" {
		names = []string{o.Column}
	}
	records, err := readTable(path, []string{"file", "image_id", "filename"}, names)
	if err != nil {
		return nil, err
	}

	images := imageFolder{root: cmp.Or(o.Images, filepath.Dir(path))}
	seen := map[string]Row{}
	var rows []Row
	var problems []error
	for _, r := range records {
		row, err := r.row(parse, &images)
		first, repeated := seen[row.Path]
		switch {
		case err != nil:
		case repeated:
			err = row.contradicts(first)
		default:
			seen[row.Path] = row
			rows = append(rows, row)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", r.line, err))
		}
	}
	if more := len(problems) - maxProblems; more > 0 {
		problems = append(problems[:maxProblems], fmt.Errorf("and %d more rows with a problem", more))
	}
	return rows, errors.Join(problems...)
}

func (r record) row(parse func(string) (irma.Code, error), images *imageFolder) (Row, error) {
	row := Row{Line: r.line, File: r.key, Fold: plainNumber(UnlessMissing(r.fold)), Patient: withoutFraction(UnlessMissing(r.patient))}
	if r.key == "" {
		return row, errors.New("the row names no file")
	}
	var err error
	if row.Code, err = parse(r.value); err != nil {
		return row, err
	}
	row.Path, err = images.find(r.key)
	return row, err
}

// contradicts tells how a repeated row differs from the first one for its image.
func (r Row) contradicts(first Row) error {
	for _, field := range [][3]string{
		{"code", r.Code.String(), first.Code.String()}, {"fold", r.Fold, first.Fold}, {"patient", r.Patient, first.Patient},
	} {
		if field[1] != field[2] {
			return fmt.Errorf("%s has the %s %q, but %q on line %d; keep one of the rows", r.File, field[0], field[1], field[2], first.Line)
		}
	}
	return nil
}
