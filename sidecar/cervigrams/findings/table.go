package findings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// Cells is what a row of a table says in the [Columns].
type Cells struct {
	record.Findings
	// Stage is nil where the row gives none.
	Stage *cervigram.Stage
	// Removed names the findings whose cells have the [sheet.RemovalMark].
	Removed []string
}

// Change returns the findings that the cells set or remove. It leaves out the empty cells, which change nothing.
func (c *Cells) Change() record.NamedFindings {
	change := record.NamedFindings{}.With(c.Named())
	for _, name := range c.Removed {
		change[name] = record.FindingValue{}
	}
	return change
}

// value returns a row's cell in the column of a finding. It returns "" for a mark, and notes one that removes.
func (c *Cells) value(row sheet.Row, column sheet.Column) string {
	cell := sheet.UnlessMissing(row.Text(column...))
	if cell == sheet.RemovalMark {
		c.Removed = append(c.Removed, column[0])
		return ""
	}
	return cell
}

// These are the names under which each column is recognised. The first is that of its finding.
// An export has the note only as finding_note.
var (
	histologyColumn = sheet.Column{"histology"}
	stageColumn     = sheet.Column{"stage"}
	hpvColumn       = sheet.Column{"hpv", "hpv_status", "hpv_result"}
	swedeColumn     = sheet.Column{"swede_score", "swede"}
	noteColumn      = sheet.Column{"note", "notes", "comment", "finding_note"}
)

// Columns are those of a table that have a fixed meaning for a cervigram.
var Columns = []sheet.Column{histologyColumn, stageColumn, hpvColumn, swedeColumn, noteColumn}

// ReadCells reads the [Columns] of a row, which names either one image or a whole study.
func ReadCells(row sheet.Row, namesStudy bool) (c Cells, err error) {
	c.Histology = c.value(row, histologyColumn)
	c.HPV = c.value(row, hpvColumn)
	c.Note = c.value(row, noteColumn)
	if text := sheet.PlainNumber(c.value(row, swedeColumn)); text != "" {
		score, err := strconv.Atoi(text)
		if err != nil {
			return c, fmt.Errorf("the Swede score %.20q is not a whole number; leave the cell empty if there is none", text)
		}
		c.Swede = &score
	}
	if text := sheet.UnlessMissing(row.Text(stageColumn...)); text != "" {
		if namesStudy {
			return c, errors.New("a stage belongs to one image, and the row names only a study")
		}
		c.Stage = new(cervigram.Stage)
		// A spreadsheet may have a no-break space between the words.
		words := strings.Join(strings.Fields(text), " ")
		if err := c.Stage.UnmarshalText([]byte(words)); err != nil {
			return c, err
		}
	}
	c.Findings, err = Normalise(c.Findings)
	return c, err
}
