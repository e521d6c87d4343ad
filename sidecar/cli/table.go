package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"example.com/akin/sidecar/internal/sheet"
)

// table is a result in rows, which can be written as aligned text or as CSV.
type table struct {
	// columns has the names of the columns. It is nil in a table of names and values.
	columns []string
	rows    [][]any
}

func newTable(columns ...string) *table { return &table{columns: columns} }

// newNameValueTable returns a table in which each row is a name and its value. As text, it has no heading.
func newNameValueTable() *table { return &table{} }

// add adds a row.
func (t *table) add(cells ...any) { t.rows = append(t.rows, cells) }

// addColumn adds a column, with a cell for each row.
func (t *table) addColumn(name string, cells []any) {
	t.columns = append(t.columns, name)
	for n, cell := range cells {
		t.rows[n] = append(t.rows[n], cell)
	}
}

func (t *table) writeText(w io.Writer) error {
	const spacesBetweenColumns = 2
	aligned := tabwriter.NewWriter(w, 0, 0, spacesBetweenColumns, ' ', 0)
	if t.columns != nil {
		heading := strings.Join(t.columns, "\t")
		heading = strings.ReplaceAll(heading, "_", " ")
		fmt.Fprintln(aligned, strings.ToUpper(heading))
	}
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = printable(cellText(value))
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	return aligned.Flush()
}

func (t *table) writeCSV(w io.Writer) error {
	heading := t.columns
	if heading == nil {
		heading = []string{"name", "value"}
	}
	lines := [][]string{heading}
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = csvCellText(value)
		}
		lines = append(lines, cells)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

func cellText(value any) string {
	switch value := value.(type) {
	case float64:
		return fmt.Sprintf("%.4f", value)
	case time.Time:
		return value.Local().Format(time.RFC3339)
	default:
		return fmt.Sprint(value)
	}
}

// csvCellText is [cellText], but it keeps a spreadsheet from taking a string for a formula.
func csvCellText(value any) string {
	if text, isString := value.(string); isString {
		return sheet.GuardFormula(text)
	}
	return cellText(value)
}
