package evaluation

import (
	"cmp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// These limit the lengths of the lists. Confusions are limited for each axis,
// or the axes with few values would crowd out anatomy.
const (
	maxMistakes       = 20
	maxAxisConfusions = 6
)

// Confusion is a value of an axis that was taken for another one.
type Confusion struct {
	Axis          irma.Axis `json:"axis"`
	Truth         string    `json:"truth"`
	TruthMeaning  string    `json:"truth_meaning"`
	Answer        string    `json:"answer"`
	AnswerMeaning string    `json:"answer_meaning"`
	Images        int       `json:"images"`
}

// Mistake is an answer that states a wrong position.
type Mistake struct {
	File          string    `json:"file"`
	Truth         irma.Code `json:"truth"`
	TruthMeaning  string    `json:"truth_meaning"`
	Answer        irma.Code `json:"answer"`
	AnswerMeaning string    `json:"answer_meaning"`
	Confidence    float64   `json:"confidence"`
	Error         float64   `json:"error"`
}

// commonConfusions returns the most frequent confusions of each axis.
func commonConfusions(all []scored, h *irma.Hierarchy) []Confusion {
	counts := map[Confusion]int{}
	for _, s := range all {
		for _, axis := range irma.Axes {
			if !onlyAxis(axis, s.Answer).Conflicts(s.Truth) {
				continue
			}
			truth := s.Truth.Axis(axis)
			answer := s.Answer.Axis(axis)
			confusion := Confusion{
				Axis:          axis,
				Truth:         truth,
				TruthMeaning:  h.Meaning(axis, truth),
				Answer:        answer,
				AnswerMeaning: h.Meaning(axis, answer),
			}
			counts[confusion]++
		}
	}
	var sorted []Confusion
	for confusion, count := range counts {
		confusion.Images = count
		sorted = append(sorted, confusion)
	}
	slices.SortFunc(sorted, func(a, b Confusion) int {
		return cmp.Or(
			int(a.Axis-b.Axis),
			cmp.Compare(b.Images, a.Images),
			strings.Compare(a.Truth+a.Answer, b.Truth+b.Answer),
		)
	})
	var common []Confusion
	var listedOfAxis [len(irma.Axes)]int
	for _, confusion := range sorted {
		if listedOfAxis[confusion.Axis] < maxAxisConfusions {
			listedOfAxis[confusion.Axis]++
			common = append(common, confusion)
		}
	}
	return common
}

// worstMistakes returns the mistakes with the highest error count. Among equals, the more confident comes first.
func worstMistakes(all []scored, h *irma.Hierarchy) []Mistake {
	var mistakes []Mistake
	for _, s := range all {
		if !s.Answer.Conflicts(s.Truth) {
			continue
		}
		mistakes = append(mistakes, Mistake{
			File:          s.File,
			Truth:         s.Truth,
			TruthMeaning:  h.Describe(s.Truth),
			Answer:        s.Answer,
			AnswerMeaning: h.Describe(s.Answer),
			Confidence:    s.Confidence,
			Error:         s.cost,
		})
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(b.Error, a.Error), cmp.Compare(b.Confidence, a.Confidence))
	})
	return mistakes[:min(len(mistakes), maxMistakes)]
}

// onlyAxis returns what a code states on one axis.
func onlyAxis(a irma.Axis, c irma.Code) irma.Code { return irma.Unknown.WithAxis(a, c.Axis(a)) }
