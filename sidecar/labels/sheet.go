package labels

import (
	"fmt"
	"io"
	"slices"
)

// Cells is a row of any table that a spreadsheet has saved.
type Cells struct {
	// Line is where the row starts in the file, from 1.
	Line          int
	header, cells []string
}

// ReadSheet reads a table whose header names at least one of the keys and one of the values.
func ReadSheet(file io.Reader, keys, values []string) ([]Cells, error) {
	text, err := decodeText(file)
	if err != nil {
		return nil, err
	}
	records, err := parseTable(text, keys, values)
	if err != nil {
		return nil, err
	}
	header := records[0].header
	if header == nil {
		return nil, fmt.Errorf("no line names the columns, such as %q and %q", keys[0], values[0])
	}
	for _, name := range slices.Concat(keys, values) {
		if i := column(header, name); i >= 0 && column(header[i+1:], name) >= 0 {
			return nil, fmt.Errorf("two columns are named %q; rename one", header[i])
		}
	}
	rows := make([]Cells, len(records))
	for n, r := range records {
		rows[n] = Cells{r.line, header, r.cells}
	}
	return rows, nil
}

// Text returns the cell in the first of the named columns that the table has, or "".
func (c Cells) Text(names ...string) string {
	if i := column(c.header, names...); i >= 0 && i < len(c.cells) {
		return c.cells[i]
	}
	return ""
}

// Number is [Cells.Text] with a whole number spelt in one way, so that "7,0" is "7".
func (c Cells) Number(names ...string) string { return plainNumber(c.Text(names...)) }
