package cli

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

func findingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "findings [CSV]",
		Short: "Add findings from a table, or list those in use",
		Long: `Findings reads a table whose rows name an image by sop_instance_uid, uid or the
imported file, or a study by study_instance_uid or accession_number. Every
further column is kept as a finding of that name, but for identifiers such as
patient_id. For a cervigram, histology, hpv, swede_score and note go to the whole
examination, and stage to the photograph. To give imported pictures their
patients, use akin import --table.

A column is free text, which filters cannot compare, if its heading ends in a word
such as note, comment, report or date, or if its cells are long or mostly differ.
A heading such as "room id (category)" states the type.

An empty cell changes nothing, and neither does a table with a faulty cell. A cell
with (none) removes a finding. A cell with the value that a table gave last time
does not undo a person's edit. Without a table, it lists the findings in use.`,
		Example: "  akin findings results.csv\n" +
			"  akin list --finding 'grade>=2'",
		Args: cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		if len(args) == 0 {
			uses, err := request[api.FindingUses](c, "GET /findings", query, nil)
			if err != nil {
				return err
			}
			return out.print(uses, findingUsesTable(uses))
		}

		path := args[0]
		rows, err := sendTable(c, path, query)
		if err != nil {
			return fileError(path, err)
		}
		unused := noteUnusedRows(cmd, rows)
		if unused == len(rows) {
			return fmt.Errorf("%s: no row could be used", path)
		}
		if err := out.print(rows, rowsTable(rows)); err != nil {
			return err
		}
		noteColumns(cmd, rows[0].Columns)
		if unused > 0 {
			return partialErrorf("%d of %d rows were not used", unused, len(rows))
		}
		return nil
	})
}

func sendTable(c *client, path string, query url.Values) ([]api.RowOutcome, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := c.fillFromRecords(); err != nil {
		return nil, err
	}
	return request[[]api.RowOutcome](c, "POST /findings", query, data)
}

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
func noteUnusedRows(cmd *cobra.Command, rows []api.RowOutcome) (unused int) {
	for _, row := range rows {
		if row.Error != "" {
			notef(cmd, "akin: line %d: %s", row.Line, row.Error)
			unused++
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
