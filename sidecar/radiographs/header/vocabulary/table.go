package vocabulary

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"example.com/akin/features/irma"
)

// This file reads a table. The top of languages/english.txt describes the format.

// siteLanguage stands for the language of a site's own table.
const siteLanguage = "site"

// doubtMark follows a phrase that can also mean something else.
const doubtMark = "?"

// regionMark parts a meaning from the regions of the body to which it is limited.
const regionMark = "@"

// meaning is what a phrase says. A phrase that says nothing is a stop word.
type meaning struct {
	// parts and views are values of the anatomy and the direction. Several are alternatives.
	parts []string
	views []string
	sides []irma.Side
	// unknown is set if the phrase is listed only to keep its words from being misread.
	unknown bool
	// effect is what the phrase does to those beside it.
	effect effect
}

// effect is a way in which a phrase changes what its neighbours say. The zero value is none.
type effect int

const (
	// lying says that the patient lies on one side. A side beside it names that one, and not the body part's.
	lying effect = iota + 1
	// negation says that the image does not show what follows.
	negation
	// unsureSide marks a side that counts only against the other one, as the E of "D/E" does. Alone it says nothing.
	unsureSide
)

func (m meaning) equal(other meaning) bool {
	sameTerms := slices.Equal(m.parts, other.parts) && slices.Equal(m.views, other.views)
	sameUse := m.unknown == other.unknown && m.effect == other.effect
	return sameTerms && sameUse && slices.Equal(m.sides, other.sides)
}

// isOnlyASide tells that the phrase names one side, and no body part.
func (m meaning) isOnlyASide() bool { return len(m.sides) == 1 && len(m.parts) == 0 }

func (m meaning) isStopWord() bool { return m.equal(meaning{}) }

// entry is the meaning of a phrase in one language.
type entry struct {
	meaning
	language string
	doubtful bool
	// regions are the values of the anatomy to which the phrase can apply. Without any, it applies to all.
	regions []string
	// length is the number of characters in the phrase.
	length int
}

// keywords are the meanings that no IRMA code can state.
var keywords = map[string]meaning{
	"(left)":        {sides: []irma.Side{irma.Left}},
	"(right)":       {sides: []irma.Side{irma.Right}},
	"(both sides)":  {sides: []irma.Side{irma.Left, irma.Right}},
	"(maybe left)":  {sides: []irma.Side{irma.Left}, effect: unsureSide},
	"(maybe right)": {sides: []irma.Side{irma.Right}, effect: unsureSide},
	"(lying)":       {effect: lying},
	"(not)":         {effect: negation},
	"(ignore)":      {},
	"(unknown)":     {unknown: true},
}

// umlautsSpelledOut writes German as a device without umlauts does.
var umlautsSpelledOut = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "Ae", "Ö", "Oe", "Ü", "Ue")

// addTable adds the phrases of a table. An error names the line.
func (v *Vocabulary) addTable(language string, table []byte) error {
	v.addToFingerprint(table)
	// Editors on Windows may add a byte order mark, or save as UTF-16.
	table, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), table)
	if err != nil {
		return err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(table))
	for i, line := range strings.Split(text, "\n") {
		if err := v.addLine(language, line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (v *Vocabulary) addLine(language, line string) error {
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return errors.New("the text is not UTF-8; save the file as UTF-8")
	}
	// This turns full-width punctuation and no-break spaces into plain ones.
	line = norm.NFKC.String(line)
	line, _, _ = strings.Cut(line, "#")
	if strings.TrimSpace(line) == "" {
		return nil
	}
	name, list, _ := strings.Cut(line, ":")
	phrases := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",;、", r) })
	phrases = slices.DeleteFunc(phrases, func(phrase string) bool { return len(splitPhrase(phrase)) == 0 })
	if len(phrases) == 0 || strings.Contains(list, ":") {
		return errors.New(`want a meaning, a colon and phrases, such as "chest PA: P071, TX1"`)
	}
	name, regionNames, _ := strings.Cut(name, regionMark)
	meant, err := v.parseMeaning(strings.TrimSpace(name))
	if err != nil {
		return err
	}
	regions, err := v.parseRegions(strings.TrimSpace(regionNames))
	if err != nil {
		return err
	}
	for _, phrase := range phrases {
		phrase, doubtful := strings.CutSuffix(strings.TrimSpace(phrase), doubtMark)
		added := entry{
			meaning:  meant,
			language: language,
			doubtful: doubtful || meant.effect == unsureSide,
			regions:  regions,
			length:   utf8.RuneCountInString(phrase),
		}
		for _, spelling := range slices.Compact([]string{phrase, umlautsSpelledOut.Replace(phrase)}) {
			if err := v.phrases.insert(splitPhrase(spelling)).add(added); err != nil {
				return fmt.Errorf("%.40q %w", phrase, err)
			}
		}
	}
	return nil
}

// add gives the phrase that ends at a node one more entry. A phrase that is not doubtful may have only one meaning in
// all the built-in languages, since a header does not say which of them it is in.
func (n *node) add(added entry) error {
	if added.language == siteLanguage {
		n.entries = slices.DeleteFunc(n.entries, func(e entry) bool { return e.language != siteLanguage })
	}
	for _, earlier := range n.entries {
		bothSure := !earlier.doubtful && !added.doubtful
		if bothSure && !earlier.equal(added.meaning) {
			return fmt.Errorf("already has another meaning in the %s table", earlier.language)
		}
	}
	n.entries = append(n.entries, added)
	return nil
}

// parseMeaning reads what stands before the colon: a keyword, an IRMA prefix, or words that are known by now.
func (v *Vocabulary) parseMeaning(name string) (meaning, error) {
	meant, isKeyword := keywords[strings.ToLower(name)]
	if isKeyword {
		return meant, nil
	}
	if strings.HasPrefix(name, "*") {
		return parsePrefixMeaning(name)
	}
	s := scanner{vocabulary: v}
	s.scan(split(name))
	meant = combine(withoutUnsureSides(s.found))
	if len(s.unknown) > 0 || meant.isStopWord() {
		const format = `the meaning %.40q is not known; before the colon, write words such as "chest PA", or *-11-500`
		return meaning{}, fmt.Errorf(format, name)
	}
	return meant, nil
}

func parsePrefixMeaning(prefix string) (meaning, error) {
	code, err := irma.ParsePrefix(prefix)
	if err != nil {
		return meaning{}, err
	}
	// Scoring a code against itself walks every axis down the hierarchy.
	if _, err := irma.Builtin().Error(code, code); err != nil {
		return meaning{}, err
	}
	meant := meaning{
		parts: strings.Fields(code.Stated(irma.Anatomy)),
		views: strings.Fields(code.Stated(irma.Direction)),
	}
	if meant.isStopWord() {
		return meaning{}, fmt.Errorf("%.40q states neither a direction nor an anatomy", prefix)
	}
	return meant, nil
}
