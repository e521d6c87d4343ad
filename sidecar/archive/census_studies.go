package archive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
)

const (
	dateLayout          = "20060102"
	firstDate, lastDate = "10000101", "99991231"
	// idCharacters may follow a prefix of a Patient ID. Left out are the wildcards, and the separators of lists.
	idCharacters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz !\"#$%&'()+-./:;<=>@[]^_`{|}~"
)

// cell is the studies that one query asks for. The zero cell is all of them.
type cell struct {
	From, To string `json:",omitempty"`
	// Undated keeps only the studies without a date. No query can ask for just those.
	Undated bool `json:",omitempty"`
	// Prefix starts the Patient ID, or is all of it if Exact.
	Prefix string `json:",omitempty"`
	Exact  bool   `json:",omitempty"`
	// Next, if set, makes this a row of cells: one for each of its characters, added to Prefix.
	Next string `json:",omitempty"`
	// After is the last Study Instance UID that has been listed.
	After string `json:",omitempty"`
}

// search is a walk through an archive's studies. An answer that may be capped is
// split by date, and then by Patient ID, which are keys that every archive must match on.
type search struct {
	// Cells is the stack of what is still to be asked.
	Cells []cell
	// Widest is the size of the answer for all studies. Many archives cap their answers
	// silently, but an answer that is smaller than another cannot have met the cap.
	Widest int
}

func newSearch(scope Scope) *search {
	if scope.From+scope.To == "" {
		return &search{Cells: []cell{{}}}
	}
	return &search{Cells: []cell{{From: cmp.Or(scope.From, firstDate), To: cmp.Or(scope.To, lastDate)}}}
}

func (s *search) pop() cell {
	top := s.Cells[len(s.Cells)-1]
	s.Cells = s.Cells[:len(s.Cells)-1]
	if top.Next != "" {
		_, size := utf8.DecodeRuneInString(top.Next)
		if rest := top; len(top.Next) > size {
			rest.Next = top.Next[size:]
			s.Cells = append(s.Cells, rest)
		}
		top.Prefix, top.Next = top.Prefix+top.Next[:size], ""
	}
	return top
}

func (at cell) keys() match {
	keys := match{
		tag.StudyInstanceUID: "", tag.StudyDate: "", tag.PatientID: at.Prefix, tag.ModalitiesInStudy: "",
		tag.NumberOfStudyRelatedSeries: "", tag.NumberOfStudyRelatedInstances: "",
	}
	if at.From != "" {
		keys[tag.StudyDate] = at.From + "-" + at.To
	}
	if at.Prefix != "" && !at.Exact {
		keys[tag.PatientID] += "*"
	}
	return keys
}

// holds tells whether a study in the answer for a cell belongs to it.
func (at cell) holds(study match) bool {
	date := study[tag.StudyDate]
	_, undated := time.Parse(dateLayout, date)
	switch {
	case !dicomio.ValidUID(study[tag.StudyInstanceUID]):
		return false
	case at.Undated:
		return undated != nil || date < firstDate
	}
	return at.From == "" || (undated == nil && date >= at.From && date <= at.To)
}

// explore returns the studies of a cell, by UID. If the answer may be capped, it puts narrower
// cells on the stack instead, and returns only the studies that those will not reach.
func (c *census) explore(ctx context.Context, s *search, at cell, page *Changes) ([]match, error) {
	if s.Widest == 0 && at != (cell{}) {
		all, _, err := c.find(ctx, dimse.Study, cell{}.keys())
		if s.Widest = len(all); err != nil {
			return nil, err
		}
	}
	found, capped, err := c.find(ctx, dimse.Study, at.keys())
	if err != nil {
		return nil, err
	}
	s.Widest = max(s.Widest, len(found))
	studies := slices.DeleteFunc(slices.Clone(found), func(m match) bool { return !at.holds(m) })
	// Orthanc caps its candidates before it compares the case of letters, so an empty answer of its may claim a cap.
	if (capped && (len(found) > 0 || at.Prefix == "")) || (len(found) == s.Widest && len(found) > 1) {
		narrower := at.byDate(studies)
		if narrower != nil {
			studies = nil
		} else if narrower, studies, err = c.byPatient(ctx, at, found); err != nil {
			return nil, err
		}
		gap := fmt.Sprintf("an answer of %d studies (study date %s) may be capped, and Patient IDs cannot narrow it",
			len(found), cmp.Or(at.keys()[tag.StudyDate], "missing"))
		if s.Cells = append(s.Cells, narrower...); (narrower == nil || len(studies) > 0) && !slices.Contains(page.Incomplete, gap) {
			page.Incomplete = append(page.Incomplete, gap)
		}
	}
	return sortedBy(tag.StudyInstanceUID, slices.DeleteFunc(studies, func(m match) bool {
		return !at.holds(m) || m[tag.StudyInstanceUID] <= at.After
	})), nil
}

// byDate splits a cell around the middle date of its studies, so that the latest are asked for first. It may return nil.
func (at cell) byDate(studies []match) (narrower []cell) {
	if at.After = ""; at == (cell{}) {
		return []cell{{Undated: true}, {From: firstDate, To: lastDate}}
	}
	if at.From == at.To || at.Prefix != "" || len(studies) == 0 {
		return nil
	}
	pivot := sortedBy(tag.StudyDate, studies)[len(studies)/2][tag.StudyDate]
	day, _ := time.Parse(dateLayout, pivot)
	if at.From < pivot {
		narrower = append(narrower, cell{From: at.From, To: day.AddDate(0, 0, -1).Format(dateLayout)})
	}
	if narrower = append(narrower, cell{From: pivot, To: pivot}); pivot < at.To {
		narrower = append(narrower, cell{From: day.AddDate(0, 0, 1).Format(dateLayout), To: at.To})
	}
	return narrower
}

// byPatient splits a cell by the next character of the Patient ID, and returns the studies that this leaves
// out. It tries the prefixes that must match: an archive that cannot match them would seem to hold nothing.
func (c *census) byPatient(ctx context.Context, at cell, found []match) (narrower []cell, unreached []match, err error) {
	heeded := !slices.ContainsFunc(found, func(m match) bool {
		return !strings.HasPrefix(strings.ToUpper(m[tag.PatientID]), strings.ToUpper(at.Prefix))
	})
	if at.After = ""; at.Exact || !heeded {
		return nil, found, nil
	}
	row, exact, works := at, at, map[rune]bool{}
	row.Next, exact.Exact = idCharacters, true
	for _, study := range found {
		id := study[tag.PatientID]
		rest := id[min(len(id), len(at.Prefix)):]
		next, _ := utf8.DecodeRuneInString(rest)
		if _, tried := works[next]; !tried && rest != "" && !strings.ContainsRune(`*?\,`, next) {
			trial := at
			trial.Prefix += string(next)
			matches, _, err := c.find(ctx, dimse.Study, trial.keys())
			if works[next] = len(matches) > 0; err != nil {
				return nil, nil, err
			}
			if !strings.ContainsRune(row.Next, next) {
				row.Next += string(next)
			}
		}
		if (id == "" || (rest != "" && !works[next])) && at.holds(study) {
			unreached = append(unreached, study)
		}
	}
	if at.Prefix == "" {
		return []cell{row}, unreached, nil
	}
	return []cell{row, exact}, unreached, nil
}
