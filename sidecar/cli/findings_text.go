package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func findingUsesTable(uses api.FindingUses) *table {
	t := newTable("name", "kind", "type", "images")
	for _, use := range uses.Findings {
		t.add(use.Name, use.Kind, use.Type, use.Images)
	}
	return t
}

func rowsTable(rows []api.RowOutcome) *table {
	t := newTable("images", "histology", "hpv", "swede_score", "stage", "note", "findings")
	for _, row := range rows {
		t.add(row.Images, row.Histology, row.HPV, swedeScore(row.Findings), row.Stage, row.Note, describeValues(row.Named))
	}
	return t
}

// noteUnusedRows says on standard error why each of some rows was not used, and returns their number.
// It also tells of the cells that were skipped in the other rows.
func noteUnusedRows(cmd *cobra.Command, rows []api.RowOutcome) (unused int) {
	for _, row := range rows {
		if row.Error != "" {
			notef(cmd, "akin: line %d: %s", row.Line, row.Error)
			unused++
		}
		for _, name := range row.Skipped {
			const format = "Line %d: %s is skipped. A table gave this value before, and it was changed in Akin since."
			notef(cmd, format, row.Line, name)
		}
	}
	return unused
}

// noteColumns says on standard error how the columns of a table were read.
func noteColumns(cmd *cobra.Command, columns []api.ColumnUse) {
	for _, column := range columns {
		if remark := describeColumn(column); remark != "" {
			notef(cmd, "The column %q %s.", column.Heading, remark)
		}
		for _, mark := range slices.Sorted(maps.Keys(column.Missing)) {
			const format = "The column %q has %q in %d of its cells, which are skipped."
			notef(cmd, format, column.Heading, mark, column.Missing[mark])
		}
	}
}

// describeColumn says how a column was read. It returns "" for one that gave no further findings.
func describeColumn(column api.ColumnUse) string {
	if column.Ignored != "" {
		return column.Ignored + ", and is not kept"
	}
	var counts []string
	for _, valueType := range slices.Sorted(maps.Keys(column.Values)) {
		counts = append(counts, fmt.Sprintf("%d of the type %s", column.Values[valueType], valueType))
	}
	if counts == nil {
		return ""
	}
	return "is kept as " + column.Name + ": " + strings.Join(counts, ", ")
}

// describeValues puts findings in one line, in the order of their names.
func describeValues(values map[string]api.FindingValue) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, name+" "+describeValue(values[name]))
	}
	return strings.Join(parts, "; ")
}

func describeValue(value api.FindingValue) string {
	if value.Number != nil {
		return strconv.FormatFloat(*value.Number, 'f', -1, 64)
	}
	return cmp.Or(value.Category, value.Text, api.NoValue)
}

// findingsCell has an image's numbers and categories, for a table with a row for each image.
func findingsCell(image api.Summary) string {
	values := map[string]api.FindingValue{}
	for name, finding := range image.Findings {
		if finding.Text == "" {
			values[name] = finding.FindingValue
		}
	}
	return describeValues(values)
}

// addFindingRows adds an image's findings to the table of its record, but for those that a cervigram's rows have.
func addFindingRows(t *table, img api.Record) {
	shownAlready := []string{"histology", "hpv", "swede_score", "note"}
	for _, name := range slices.Sorted(maps.Keys(img.Findings)) {
		if img.Cervigram == nil || !slices.Contains(shownAlready, name) {
			finding := img.Findings[name]
			t.add("finding", fmt.Sprintf("%s %s, of the %s", name, describeValue(finding.FindingValue), finding.Of))
		}
	}
}
