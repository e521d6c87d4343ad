package record

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// These limit what counts of a name, so that one object or one request cannot swell the database's work.
const (
	maxNameWords   = 16
	maxWordLetters = 64
	maxNameBytes   = 1000
)

// NameQuery is a patient's name as a person has typed it. It has the spellings of each word.
// A name matches if each typed word starts one of the name's words, in any order.
type NameQuery [][]string

// ParseNameQuery reads a typed name. It returns nil if the text has no letter or digit.
func ParseNameQuery(typed string) NameQuery {
	var query NameQuery
	for _, word := range wordsOf(typed) {
		query = append(query, spellingsOf(word))
	}
	return query
}

// Matches tells whether a DICOM person name is one that the query means.
func (q NameQuery) Matches(name string) bool {
	words := NameWords(name)
	startsAWord := func(spelling string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, spelling) })
	}
	for _, spellings := range q {
		if !slices.ContainsFunc(spellings, startsAWord) {
			return false
		}
	}
	return true
}

// NameWords returns the words by which a DICOM person name is found, sorted. They have only letters and digits.
func NameWords(name string) []string {
	words := wordsOf(name)
	// The name may be given in three scripts, and each starts with the family name (PS3.5 §6.2.1).
	const scripts = 3
	for _, inOneScript := range strings.SplitN(name, "=", scripts) {
		family, _, hasComponents := strings.Cut(inOneScript, "^")
		switch {
		case strings.ContainsFunc(inOneScript, isUnspaced):
			words = append(words, strings.Join(wordsOf(inOneScript), ""))
		case hasComponents:
			// This finds De La Cruz by "delacruz".
			words = append(words, strings.Join(wordsOf(family), ""))
		}
	}

	var spellings []string
	var size int
	for _, word := range words {
		for _, spelling := range spellingsOf(word) {
			size += len(spelling)
			if spelling != "" && size <= maxNameBytes {
				spellings = append(spellings, spelling)
			}
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// isUnspaced tells whether a character belongs to a script in which people type a whole name without spaces.
func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// apostrophes do not part words, so that O'Brien and OBrien are the same.
var apostrophes = strings.NewReplacer("'", "", "’", "", "`", "", "´", "", "ʼ", "")

// wordsOf cuts a text into words in lower case, which keep their accents.
func wordsOf(text string) []string {
	text = strings.ToLower(norm.NFKC.String(apostrophes.Replace(text)))
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	words = slices.DeleteFunc(words, func(word string) bool { return withoutAccents(word) == "" })
	return words[:min(len(words), maxNameWords)]
}

// digraphs spells letters as passports and many hospital systems do.
var digraphs = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "å", "aa", "ø", "oe")

// spellingsOf returns a word without its accents. For a word such as müller, it returns both muller and mueller.
func spellingsOf(word string) []string {
	return slices.Compact([]string{withoutAccents(word), withoutAccents(digraphs.Replace(word))})
}

// plainLetters replaces the letters that Unicode does not take apart into a plain letter and an accent, and the Greek
// final sigma, which a name in capitals does not show.
var plainLetters = strings.NewReplacer(
	"ß", "ss", "ł", "l", "ø", "o", "œ", "oe", "æ", "ae", "đ", "d", "ð", "d", "þ", "th", "ı", "i", "ς", "σ",
)

func withoutAccents(word string) string {
	letters := []rune(plainLetters.Replace(norm.NFD.String(word)))
	letters = slices.DeleteFunc(letters, func(r rune) bool { return unicode.Is(unicode.Mn, r) })
	return string(letters[:min(len(letters), maxWordLetters)])
}
