package findingtable

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// Findings returns the stages and the findings of the imported files as a table for [Read], or nil if there are none.
// It is given the SOP Instance UID of each of those files, by its path. A row stays on its line where it can, so that
// a message about the one table fits the other.
func (t *Import) Findings(uids map[string]string) ([]byte, error) {
	var table bytes.Buffer
	lines := csv.NewWriter(&table)
	header := []string{imageColumn[0]}
	for _, c := range t.columns {
		header = append(header, sheet.GuardFormula(c.heading))
	}
	if t.isExport {
		// This column has the headings read as those of an export again.
		header = append(header, lastRowColumn[0])
	}
	if err := lines.WriteAll([][]string{header}); err != nil {
		return nil, err
	}

	nextLine := 2
	hasRows := false
	for _, f := range t.Files {
		cells := t.cellsOf(f)
		joined := strings.Join(cells, "")
		if uids[f.Path] == "" || joined == "" {
			continue
		}
		for ; nextLine < f.Line; nextLine++ {
			table.WriteByte('\n')
		}
		if err := lines.WriteAll([][]string{slices.Insert(cells, 0, uids[f.Path])}); err != nil {
			return nil, err
		}
		nextLine += 1 + strings.Count(joined, "\n")
		hasRows = true
	}
	if !hasRows {
		return nil, nil
	}
	return table.Bytes(), nil
}

// cellsOf returns a file's cell in each column of findings, as it must be written for [Read] to get it back.
func (t *Import) cellsOf(f *File) []string {
	var cells []string
	for _, c := range t.columns {
		cell := f.row.Cell(c.index)
		if c.ofCervigrams && f.IsCervigram {
			// A cell that has only a mark, such as NA or (none), is passed on as it is.
			cell = cmp.Or(ownCell(f, c), markIn(cell))
		}
		cells = append(cells, sheet.GuardFormula(cell))
	}
	return cells
}

// markIn returns a cell if it is a mark for a missing value or for a removal, and otherwise "".
func markIn(cell string) string {
	if cell == sheet.RemovalMark || sheet.UnlessMissing(cell) == "" {
		return cell
	}
	return ""
}

// ownCell returns what holds for a cervigram in one of the [findings.Columns], which may come from another row.
func ownCell(f *File, c *column) string {
	isThis := func(names sheet.Column) bool { return f.row.Index(names) == c.index }
	// The first name of each column is that of its finding.
	switch findings.Columns[slices.IndexFunc(findings.Columns, isThis)][0] {
	case record.HistologyName:
		return f.own.Histology
	case record.HPVName:
		return f.own.HPV
	case record.NoteName:
		return f.own.Note
	case record.SwedeName:
		if f.own.Swede != nil {
			return strconv.Itoa(*f.own.Swede)
		}
	default:
		if f.own.Stage != nil {
			return f.own.Stage.String()
		}
	}
	return ""
}
