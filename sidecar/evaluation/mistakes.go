package evaluation

import (
	"cmp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// The lengths of the lists. Confusions are limited axis by axis, or the axes with few values would crowd out anatomy.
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

// mistakes returns the most frequent confusions of each axis, and the mistakes with the highest error count.
func mistakes(all []scored, h *irma.Hierarchy) ([]Confusion, []Mistake) {
	counts := map[Confusion]int{}
	var worst []Mistake
	for _, s := range all {
		if !s.Answer.Conflicts(s.Truth) {
			continue
		}
		worst = append(worst, Mistake{s.File, s.Truth, h.Describe(s.Truth), s.Answer, h.Describe(s.Answer), s.Confidence, s.cost})
		for _, a := range irma.Axes {
			truth, answer := s.Truth.Axis(a), s.Answer.Axis(a)
			if only(a, s.Answer).Conflicts(s.Truth) {
				counts[Confusion{a, truth, h.Meaning(a, truth), answer, h.Meaning(a, answer), 0}]++
			}
		}
	}
	var confusions []Confusion
	for c, n := range counts {
		c.Images = n
		confusions = append(confusions, c)
	}
	slices.SortFunc(confusions, func(a, b Confusion) int {
		return cmp.Or(int(a.Axis-b.Axis), b.Images-a.Images, strings.Compare(a.Truth+a.Answer, b.Truth+b.Answer))
	})
	var listed [len(irma.Axes)]int
	confusions = slices.DeleteFunc(confusions, func(c Confusion) bool {
		listed[c.Axis]++
		return listed[c.Axis] > maxAxisConfusions
	})
	slices.SortStableFunc(worst, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(b.Error, a.Error), cmp.Compare(b.Confidence, a.Confidence))
	})
	return confusions, worst[:min(len(worst), maxMistakes)]
}

// only returns what a code states on one axis.
func only(a irma.Axis, c irma.Code) irma.Code { return irma.Unknown.WithAxis(a, c.Axis(a)) }
