package cervigram

import (
	"regexp"
	"slices"
	"strings"
)

// A grade is that of an abnormal finding in the 2011 terminology of the IFCPC (Bornstein and others, 2012).
// Thin acetowhite, fine mosaic and fine punctation are minor, or grade 1. Dense and coarse ones are major, or grade 2.
type grade uint8

const (
	ungraded grade = iota
	minorGrade
	majorGrade
	gradeCount
)

// gradeWords matches the words that give each grade, in lower case and without hyphens.
var gradeWords = map[grade]*regexp.Regexp{
	minorGrade: regexp.MustCompile(`\b(thin|faint|fine|(minor|low grade|grade ?(1|i))( changes?)?)\b`),
	majorGrade: regexp.MustCompile(`\b(dense|thick|coarse|(major|high grade|grade ?(2|ii))( changes?)?)\b`),
}

// cutGrade returns a text without the words that give a grade, and that grade.
// A text that has both grades is returned as it is.
func cutGrade(text string) (rest string, found grade) {
	rest = text
	for g, words := range gradeWords {
		if !words.MatchString(text) {
			continue
		}
		if found != ungraded {
			return text, ungraded
		}
		rest = words.ReplaceAllString(text, " ")
		found = g
	}
	return rest, found
}

// graded splits a type such as "dense acetowhite" into its canonical type and its grade.
func (t RegionType) graded() (RegionType, grade) {
	t = t.Canonical()
	if t == Acetowhite {
		// Most regions have this type, and an index reads each when it is loaded.
		return t, ungraded
	}
	rest, g := cutGrade(strings.ReplaceAll(string(t), "_", " "))
	return RegionType(rest).Canonical(), g
}

// A gradedPhrase is a Phrase with the grade that its words gave it.
type gradedPhrase struct {
	Phrase
	grade grade
}

// parseGradedWords is ParseWords for a text that may grade its lesions, as "dense acetowhite at 5 o'clock" does.
func parseGradedWords(text string) ([]gradedPhrase, error) {
	if len(text) > MaxWordsBytes {
		// ParseWords has the message for this.
		_, err := ParseWords(text)
		return nil, err
	}
	var clauses []string
	var grades []grade
	inherited := ungraded
	for _, clause := range clauseBreak.Split(normaliseWords(text), -1) {
		rest, g := cutGrade(clause)
		p, err := parseClause(strings.Fields(rest))
		if err != nil {
			return nil, err
		}
		if p == (Phrase{}) {
			if g != ungraded {
				return nil, badWords("%q gives a grade, but no region type and no place", strings.TrimSpace(clause))
			}
			continue
		}
		// A grade carries on to later places with its type.
		if p.Type == "" && g == ungraded {
			g = inherited
		}
		inherited = g
		clauses = append(clauses, strings.Join(strings.Fields(rest), " "))
		grades = append(grades, g)
	}

	plain := text
	if slices.ContainsFunc(grades, func(g grade) bool { return g != ungraded }) {
		plain = strings.Join(clauses, ",")
	}
	phrases, err := ParseWords(plain)
	graded := make([]gradedPhrase, len(phrases))
	for i, p := range phrases {
		graded[i] = gradedPhrase{Phrase: p, grade: grades[i]}
	}
	return graded, err
}

// gradedDistance is phraseDistance for a phrase that may have a grade. The regions that were marked with that grade
// come first. Those with none follow, since most markings give none. Those of the other grade are left out.
func (t *target) gradedDistance(e *entry) float32 {
	d := t.phraseDistance(e)
	switch {
	case t.grade == ungraded || d == unrelated:
		return d
	case e.grade == t.grade:
		return d / 2
	case e.grade == ungraded:
		return (1 + d) / 2
	}
	return unrelated
}
