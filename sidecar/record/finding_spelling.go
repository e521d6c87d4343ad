package record

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// These limits are in characters.
const (
	MaxFindingName = 64
	MaxCategory    = 64
	MaxFindingText = 2000
)

// InvalidFinding is the error of a finding whose name or value cannot be kept.
type InvalidFinding string

func (f InvalidFinding) Error() string { return string(f) }

func invalidFindingf(format string, args ...any) error {
	return InvalidFinding(fmt.Sprintf(format, args...))
}

// FindingName spells the name of a finding in one way: "KL grade" is kl_grade.
func FindingName(typed string) (string, error) {
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(typed)), isSeparator)
	name := strings.Join(words, "_")
	switch {
	case strings.ContainsRune(typed, utf8.RuneError):
		return "", invalidFindingf("the name %.40q is not UTF-8", typed)
	case !strings.ContainsFunc(name, unicode.IsLetter):
		return "", invalidFindingf("the name %.40q has no letter", typed)
	case utf8.RuneCountInString(name) > MaxFindingName:
		return "", invalidFindingf("the name %.40q is longer than %d characters", typed, MaxFindingName)
	}
	return name, nil
}

// CategoryKey returns the spelling by which categories are compared. It ignores case, and the commas and bars that
// separate the parts of a filter.
func CategoryKey(category string) string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == '|' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFKC.String(category)), isSeparator), " ")
}

// Spell checks a value, and returns it without needless spaces.
func (v FindingValue) Spell() (FindingValue, error) {
	v.Category = strings.Join(strings.Fields(norm.NFC.String(v.Category)), " ")
	v.Text = strings.TrimSpace(v.Text)
	words := v.Category + v.Text
	hasTwoTypes := (v.Number != nil && words != "") || (v.Category != "" && v.Text != "")
	switch {
	case hasTwoTypes:
		return v, InvalidFinding("give only one of a number, a category and a text")
	case v.Number != nil && (math.IsNaN(*v.Number) || math.IsInf(*v.Number, 0)):
		return v, InvalidFinding("the number is not finite")
	case strings.ContainsAny(words, "\x00\ufffd"):
		return v, InvalidFinding(`the text is not UTF-8; in a spreadsheet, save it as "CSV UTF-8"`)
	case v.Category != "" && CategoryKey(v.Category) == "":
		return v, invalidFindingf("the category %.20q has only separators", v.Category)
	case utf8.RuneCountInString(v.Category) > MaxCategory:
		return v, invalidFindingf("the category is longer than %d characters; give it as text", MaxCategory)
	case utf8.RuneCountInString(v.Text) > MaxFindingText:
		return v, invalidFindingf("the text is longer than %d characters", MaxFindingText)
	}
	return v, nil
}

// Spell checks findings, and returns them with their names and values spelt in one way. It keeps zero values.
func (f NamedFindings) Spell() (NamedFindings, error) {
	spelt := make(NamedFindings, len(f))
	for typed, value := range f {
		name, err := FindingName(typed)
		if err != nil {
			return nil, err
		}
		if _, repeated := spelt[name]; repeated {
			return nil, invalidFindingf("%s is given twice", name)
		}
		spelt[name], err = value.Spell()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return spelt, nil
}
