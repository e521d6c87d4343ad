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
}

// These are the names under which each column is recognised.
var (
	histologyColumn = sheet.Column{"histology"}
	stageColumn     = sheet.Column{"stage"}
	hpvColumn       = sheet.Column{"hpv", "hpv_status", "hpv_result"}
	swedeColumn     = sheet.Column{"swede_score", "swede"}
	noteColumn      = sheet.Column{"note", "notes", "comment"}
)

// Columns are those of a table that have a fixed meaning for a cervigram.
var Columns = []sheet.Column{histologyColumn, stageColumn, hpvColumn, swedeColumn, noteColumn}

// ReadCells reads the [Columns] of a row, which names either one image or a whole study.
func ReadCells(row sheet.Row, namesStudy bool) (c Cells, err error) {
	c.Histology = sheet.UnlessMissing(row.Text(histologyColumn...))
	c.HPV = sheet.UnlessMissing(row.Text(hpvColumn...))
	c.Note = row.Text(noteColumn...)
	if text := sheet.UnlessMissing(row.Number(swedeColumn...)); text != "" {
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
