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
	if table, found := findHeader(lines, keys, values); found {
		for _, names := range used {
			column := findColumn(table.header, names...)
			if isRepeated(table.header, column) {
				const format = "line %d: two columns are named %q; rename one"
				return layout{}, fmt.Errorf(format, table.titleLines+1, table.header[column])
			}
		}
		return table, nil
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
	if values == nil {
		const format = "no line names the columns: want one of %s, and others beside it; line 1 is %.60q"
		return layout{}, fmt.Errorf(format, strings.Join(keys, ", "), lines[0])
	}
	return layout{}, fmt.Errorf("no line names the columns %q and %q; line 1 is %.60q", keys[0], values[0], lines[0])
}

// findHeader returns the layout of the first line that has a key and a value. With nil values it takes the line with a
// key that has the most columns, since a title such as "File, exported in May" has a key too.
func findHeader(lines, keys, values []string) (table layout, found bool) {
	for n, line := range lines {
		for _, delimiter := range delimiters {
			if delimiter == ' ' {
				// Only lists without a header are separated by spaces. A title may well have the words "file" and "code".
				continue
			}
			candidate := layoutOfHeader(line, delimiter, keys, values)
			candidate.titleLines = n
			switch {
			case candidate.keyColumn == noColumn:
			case candidate.valueColumn != noColumn:
				return candidate, true
			case values == nil && len(candidate.header) > max(1, len(table.header)):
				table = candidate
				found = true
			}
		}
	}
	return table, found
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
