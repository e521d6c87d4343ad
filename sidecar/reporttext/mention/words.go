package mention

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// These are the only tokens that are not words.
const (
	comma = ","
	colon = ":"
)

// maxWordLetters is as much of a word as counts. PostgreSQL cannot index one of thousands.
const maxWordLetters = 64

// tokenise returns the words, commas and colons of a text. The words are in lower case and have no accents.
func tokenise(text string) []string {
	var tokens []string
	var word []rune
	endWord := func() {
		if len(word) > 0 {
			tokens = append(tokens, string(word[:min(len(word), maxWordLetters)]))
			word = word[:0]
		}
	}
	for _, r := range fold(text) {
		switch {
		case isAccent(r):
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			word = append(word, r)
		case r == ',' || r == ':':
			endWord()
			tokens = append(tokens, string(r))
		default:
			endWord()
		}
	}
	endWord()
	return tokens
}

// fold returns a text in lower case, with each accent apart from its letter.
func fold(text string) string {
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	if isASCII {
		return strings.ToLower(text)
	}
	return cases.Fold().String(norm.NFKD.String(text))
}

// isAccent tells whether a character is in Unicode's block of combining diacritical marks.
func isAccent(r rune) bool { return '\u0300' <= r && r <= '\u036f' }

// stem gives the singular and the regular plural of a word one spelling, such as "opaciti" for opacity and opacities.
func stem(word string) string {
	const shortestStem = 3
	hasSingularEnding := strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") || strings.HasSuffix(word, "is")
	if len(word) > shortestStem && !hasSingularEnding {
		word = strings.TrimSuffix(word, "s")
	}
	if len(word) <= shortestStem+1 {
		return word
	}
	if start, endsInY := strings.CutSuffix(word, "y"); endsInY {
		return start + "i"
	}
	return strings.TrimSuffix(word, "e")
}
