package cervigram

import (
	"regexp"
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

// graded splits a type such as "dense acetowhite" into the name under which it is searched for, and its grade.
func (t RegionType) graded() (RegionType, grade) {
	t = t.Canonical()
	if t == Acetowhite {
		// Most regions have this type, and an index reads each when it is loaded.
		return t, ungraded
	}
	rest, g := cutGrade(strings.ReplaceAll(string(t), "_", " "))
	name, _ := RegionType(rest).searched()
	return name, g
}

// A gradedPhrase is a Phrase with the grade that its words gave it.
type gradedPhrase struct {
	Phrase
	grade grade
}

// parseGradedWords is ParseWords for a text that may grade its lesions, as "dense acetowhite at 5 o'clock" does.
func parseGradedWords(text string) ([]gradedPhrase, error) { return parsePhrases(text, cutGrade) }
