package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxTitleLines is how far down the header may be. A spreadsheet's "sep=;" line counts as a title.
	maxTitleLines = 50
	// delimiters are tried in this order.
	delimiters = ",;\t| "
	// noColumn is the index of a column that a table does not have.
	noColumn = -1
)

// These are the optional columns of a list.
var (
	foldNames    = Column{"fold"}
	patientNames = Column{"patient", "patient_id"}
)

// layout says how the cells of a table are separated, and which column is which.
type layout struct {
	delimiter rune
	// titleLines is the number of lines above the table.
	titleLines int
	// header is nil if the table has none.
	header []string
	// width is the number of columns.
	width int

	keyColumn, valueColumn    int
	foldColumn, patientColumn int
}

// findLayout looks for a header with each delimiter. If there is none, it looks for a list of two columns.
func findLayout(text string, keys, values []string, used []Column) (layout, error) {
	lines := strings.SplitN(text, "\n", maxTitleLines+1)
	lines = lines[:min(len(lines), maxTitleLines)]
	for n, line := range lines {
		for _, delimiter := range delimiters {
			if delimiter == ' ' {
				// Only lists without a header are separated by spaces. A title may well have the words "file" and "code".
				continue
			}
			table := layoutOfHeader(line, delimiter, keys, values)
			if table.keyColumn == noColumn || table.valueColumn == noColumn {
				continue
			}
			for _, names := range used {
				column := findColumn(table.header, names...)
				if isRepeated(table.header, column) {
					return layout{}, fmt.Errorf("line %d: two columns are named %q; rename one", n+1, table.header[column])
				}
			}
			table.titleLines = n
			return table, nil
		}
	}
	for _, delimiter := range delimiters {
		firstRow, _ := readCells(newReader(text, delimiter))
		if len(firstRow) == 2 && looksLikeValue(firstRow[1]) {
			return layout{
				delimiter:     delimiter,
				width:         2,
				keyColumn:     0,
				valueColumn:   1,
				foldColumn:    noColumn,
				patientColumn: noColumn,
			}, nil
		}
	}
	if len(keys) == 0 {
		return layout{}, fmt.Errorf("line 1: want two cells and no header, not %.60q", lines[0])
	}
	return layout{}, fmt.Errorf("no line names the columns %q and %q; line 1 is %.60q", keys[0], values[0], lines[0])
}

// layoutOfHeader returns the layout that a table would have if this line were its header.
func layoutOfHeader(line string, delimiter rune, keys, values []string) layout {
	untrimmed, _ := newReader(line, delimiter).Read()
	header := trimCells(untrimmed)
	return layout{
		delimiter:     delimiter,
		header:        header,
		width:         len(untrimmed),
		keyColumn:     findColumn(header, keys...),
		valueColumn:   findColumn(header, values...),
		foldColumn:    findColumn(header, foldNames...),
		patientColumn: findColumn(header, patientNames...),
	}
}

// looksLikeValue reports whether a cell, which must not be empty, is a value rather than the name of a column.
// No name starts with a digit, while every class number and nearly every IRMA code does.
func looksLikeValue(cell string) bool { return unicode.IsDigit(rune(cell[0])) || IsClutter(cell) }

var withoutPunctuation = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "").Replace

// findColumn returns the index of the first of the names that a header has, whatever its case and punctuation.
// It returns noColumn if the header has none of them.
func findColumn(header []string, names ...string) int {
	for _, name := range names {
		column := slices.IndexFunc(header, func(cell string) bool {
			return strings.EqualFold(withoutPunctuation(cell), withoutPunctuation(name))
		})
		if column >= 0 {
			return column
		}
	}
	return noColumn
}

// isRepeated reports whether a later column has the same name as this one.
func isRepeated(header []string, column int) bool {
	return column != noColumn && findColumn(header[column+1:], header[column]) != noColumn
}
