package header

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/record"
)

// Testimony returns what a header says about the body part and the view, in the form in which it is weighed.
// It also returns the witness behind each statement.
func (l *Labeller) Testimony(h record.Header) (witness.Testimony, []Witness) {
	testimony := witness.Testimony{Station: h.StationName, Person: irma.Unknown}
	var heard []Witness
	for _, w := range l.Witnesses(h) {
		s := statementOf(w, h.Laterality)
		saysNothing := len(s.Parts) == 0 && len(s.Views) == 0 && s.Phrase == ""
		repeats := slices.ContainsFunc(testimony.Statements, func(earlier witness.Statement) bool {
			return isCopy(s, earlier)
		})
		if !saysNothing && !repeats {
			testimony.Statements = append(testimony.Statements, s)
			heard = append(heard, w)
		}
	}
	return testimony, heard
}

func statementOf(w Witness, side irma.Side) witness.Statement {
	s := witness.Statement{Attribute: w.Attribute, Kind: witness.Field, Views: w.Views}
	switch {
	case w.WholeExam:
		s.Kind = witness.Examination
	case isDescription(w):
		s.Kind = witness.Description
	}
	for _, part := range w.Anatomy {
		s.Parts = append(s.Parts, part.WithSide(side))
	}
	if len(w.Unknown) > 0 {
		s.Phrase = strings.ToLower(strings.Join(strings.Fields(w.Text), " "))
	}
	return s
}

// isCopy reports whether two attributes of one kind say the same. A device fills AnatomicRegionSequence from
// BodyPartExamined, and several descriptions from one order, so the second is no further evidence.
func isCopy(s, earlier witness.Statement) bool {
	sameTerms := slices.Equal(s.Parts, earlier.Parts) && slices.Equal(s.Views, earlier.Views)
	addsNoPhrase := s.Phrase == "" || s.Phrase == earlier.Phrase
	return s.Kind == earlier.Kind && sameTerms && addsNoPhrase
}
