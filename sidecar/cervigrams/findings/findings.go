// Package findings checks, spells and filters what a colposcopist knows of a case besides its photographs:
// the histology, the HPV test, the Swede score and a note. It also reads them from a table.
//
// One vocabulary reads both the stored values and the filters. A histology is stored in the clinician's own words,
// and is read when it is tested, so a term that the vocabulary learns is found in what was stored before.
package findings

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/akin/sidecar/record"
)

const (
	// MaxSwede is the highest Swede score.
	MaxSwede = 10
	// MaxHistology is the most characters that a histology may have.
	MaxHistology = 64
	// MaxNote is the most characters that a note may have.
	MaxNote = 2000
)

// Normalise checks findings, and spells them in the one way by which they are compared.
func Normalise(f record.Findings) (record.Findings, error) {
	f.Histology = Histology(f.Histology)
	f.Note = strings.TrimSpace(f.Note)
	switch {
	case strings.ContainsRune(f.Histology+f.Note, utf8.RuneError):
		return f, errors.New(`the text is not UTF-8; in a spreadsheet, save it as "CSV UTF-8"`)
	case utf8.RuneCountInString(f.Histology) > MaxHistology:
		return f, fmt.Errorf("the histology is longer than %d characters; put the rest in the note", MaxHistology)
	case utf8.RuneCountInString(f.Note) > MaxNote:
		return f, fmt.Errorf("the note is longer than %d characters", MaxNote)
	case f.Swede != nil && (*f.Swede < 0 || *f.Swede > MaxSwede):
		return f, fmt.Errorf("the Swede score is %d; it must be from 0 to %d", *f.Swede, MaxSwede)
	}
	var err error
	f.HPV, err = HPV(f.HPV)
	return f, err
}
