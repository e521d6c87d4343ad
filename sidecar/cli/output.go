package cli

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

// format is the value of --format.
type format string

func (f *format) String() string { return string(*f) }
func (*format) Type() string     { return "table|json|csv" }

func (f *format) Set(value string) error {
	if !slices.Contains(strings.Split(f.Type(), "|"), value) {
		return errors.New("it must be table, json or csv")
	}
	*f = format(value)
	return nil
}

func formatFlag(cmd *cobra.Command) *format {
	f := format("table")
	cmd.Flags().Var(&f, "format", "a table for people, or JSON or CSV for scripts")
	return &f
}

// table is a result in rows. With no header, each row is a name and its value.
type table struct {
	header []string
	rows   [][]any
}

func newTable(header ...string) *table { return &table{header: header} }

func (t *table) add(cells ...any) { t.rows = append(t.rows, cells) }

// print writes a result: the value itself as JSON, or else its table.
func (f *format) print(cmd *cobra.Command, value any, t *table) error {
	switch *f {
	case "json":
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	case "csv":
		return t.writeCSV(cmd.OutOrStdout())
	}
	return t.writeText(cmd.OutOrStdout())
}

func cell(value any) string {
	switch v := value.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', 4, 64)
	case time.Time:
		return v.Local().Format(time.RFC3339)
	}
	return fmt.Sprint(value)
}

func (t *table) writeText(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if t.header != nil {
		fmt.Fprintln(columns, strings.ToUpper(strings.ReplaceAll(strings.Join(t.header, "\t"), "_", " ")))
	}
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = printable(cell(value), "")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	return columns.Flush()
}

func (t *table) writeCSV(w io.Writer) error {
	records := [][]string{t.header}
	if t.header == nil {
		records[0] = []string{"name", "value"}
	}
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = cell(value)
			if text, ok := value.(string); ok {
				cells[i] = api.CSVText(text)
			}
		}
		records = append(records, cells)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// printable keeps the text of a file or a header from steering the terminal.
func printable(text, allowed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(allowed, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// object returns a table of names and values as a map.
func (t *table) object() map[string]any {
	values := map[string]any{}
	for _, row := range t.rows {
		values[cell(row[0])] = row[1]
	}
	return values
}
