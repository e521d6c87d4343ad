// Package sheet reads tables as people and spreadsheets save them: CSV with any common delimiter, in UTF-8 or
// UTF-16, with title lines above the header, and with numbers that a spreadsheet has reformatted.
//
// The caller gives the names that its columns may have. They are found whatever their case and punctuation. Of several
// names that are present, the first counts.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Row is one row of a table, with the space around each cell removed.
type Row struct {
	// Line is where the row starts in the file, from 1.
	Line int
	// Key and Value are the cells in the key column and in the value column.
	Key, Value string
	// Fold and Patient are the cells in the optional columns of these names, or "".
	Fold, Patient string

	header, cells []string
}

// Text returns the cell in the first of the named columns that the table has, or "".
func (r Row) Text(names ...string) string { return r.Cell(findColumn(r.header, names...)) }

// Number is [Row.Text] with a whole number spelt in one way, so that "7,0" is "7".
func (r Row) Number(names ...string) string { return PlainNumber(r.Text(names...)) }

// Header returns the headings of the row's table.
func (r Row) Header() []string { return r.header }

// Width returns the number of cells, up to the last that is not empty.
func (r Row) Width() int { return len(r.cells) }

// Index returns the place of a column in the row's table, or a negative number if the table lacks it.
func (r Row) Index(column Column) int { return findColumn(r.header, column...) }

// Cell returns the cell at a place that [Row.Index] has given, or "".
func (r Row) Cell(column int) string {
	if column == noColumn || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Column is the names under which one column is recognised. Of several that a header has, the first counts.
type Column []string

// Read reads a table whose header has at least one of the key columns, and any other. It must have none of the keys
// and none of the known columns twice. Other columns may share a name. It returns at least one row.
func Read(file io.Reader, keys, known []Column) ([]Row, error) {
	text, err := decodeText(file)
	if err != nil {
		return nil, err
	}
	rows, err := parse(text, slices.Concat(keys...), nil, slices.Concat(keys, known))
	if err != nil {
		return nil, err
	}
	if rows[0].header == nil {
		return nil, fmt.Errorf("no line names the columns, such as %q", keys[0][0])
	}
	return rows, nil
}

// ReadList reads a file that has either a header with one of the keys and one of the values, or no header and just
// these two columns, as the lists of ImageCLEF do. It returns at least one row. Its errors do not name the file.
func ReadList(path string, keys, values []string) ([]Row, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parse(text, keys, values, []Column{keys, values, foldNames, patientNames})
}

// parse reads the rows of a table. It refuses one that has any of the used columns twice. With nil values, any column
// beside the key will do.
func parse(text string, keys, values []string, used []Column) ([]Row, error) {
	table, err := findLayout(text, keys, values, used)
	if err != nil {
		return nil, err
	}
	// The title lines are replaced by empty ones, so that the reader's line numbers are those of the file.
	body := strings.SplitAfterN(text, "\n", table.titleLines+1)[table.titleLines]
	reader := newReader(strings.Repeat("\n", table.titleLines)+body, table.delimiter)
	var rows []Row
	for {
		cells, err := readCells(reader)
		switch {
		case errors.Is(err, io.EOF) && len(rows) == 0:
			return nil, errors.New("there are no rows below the header")
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, fmt.Errorf("%w; a cell with a quote in it must be quoted, and the quote doubled", err)
		case len(cells) == 0 || slices.Equal(cells, table.header):
			continue
		}
		line, _ := reader.FieldPos(0)
		if len(cells) > table.width {
			const format = "line %d: %d cells in a table of %d columns; a cell with %q in it must be quoted"
			return nil, fmt.Errorf(format, line, len(cells), table.width, table.delimiter)
		}
		row := Row{Line: line, header: table.header, cells: cells}
		row.Key = row.Cell(table.keyColumn)
		row.Value = row.Cell(table.valueColumn)
		row.Fold = row.Cell(table.foldColumn)
		row.Patient = row.Cell(table.patientColumn)
		rows = append(rows, row)
	}
}

func newReader(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	// A tab counts as leading space, so trimming would swallow the empty cells of a tab-separated table.
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}

func readCells(reader *csv.Reader) ([]string, error) {
	cells, err := reader.Read()
	return trimCells(cells), err
}

// trimCells removes the space around each cell, its guard against formulas, and the empty cells at the end.
func trimCells(cells []string) []string {
	end := 0
	for i, cell := range cells {
		cell = unguardFormula(strings.TrimSpace(cell))
		// The guard may have stood before a tab.
		cells[i] = strings.TrimSpace(cell)
		if cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}
