package vocabulary

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// word is a run of letters and digits, in lower case and without accents.
// Chinese and Japanese have no spaces, so each of their characters counts as a word.
type word struct {
	letters []rune
	// shortened is set if the word may have lost its end, to a full stop or to the attribute's greatest length.
	shortened bool
	// unreadable is set if too little is left of a shortened word to tell what it was.
	unreadable bool
	// hyphenated is set if a hyphen joins the word to the next one, and none joins it to the one before.
	// In "KNEE-R-2V" the hyphens only stand for spaces.
	hyphenated bool
}

// stemMark ends a word of a phrase that may go on with an ending.
const stemMark = '*'

const apostrophes = "'’`"

// lengthLimits are the greatest lengths of DICOM's short and long strings (PS3.5 table 6.2-1).
var lengthLimits = []int{16, 64}

// plainLetters replaces the letters that Unicode does not take apart into a plain letter and an accent.
var plainLetters = strings.NewReplacer("ß", "ss", "ł", "l", "ø", "o", "œ", "oe", "æ", "ae")

// split cuts a text into words.
func split(text string) []word { return splitKeeping(text, "") }

// splitPhrase cuts a table's phrase into words, which keep their stem marks.
func splitPhrase(phrase string) []word { return splitKeeping(phrase, string(stemMark)) }

// splitAttribute cuts the value of a DICOM attribute into words. A value that fills its attribute may have been cut.
func splitAttribute(value string) []word {
	words := split(value)
	// Some devices count characters, and others bytes.
	isFull := slices.Contains(lengthLimits, utf8.RuneCountInString(value)) || slices.Contains(lengthLimits, len(value))
	if !isFull || len(words) == 0 {
		return words
	}
	last := &words[len(words)-1]
	last.shortened = true
	// One letter could be the start of any word: an L may be left, or what remains of "lateral".
	last.unreadable = len(last.letters) == 1 && unicode.In(last.letters[0], unicode.Latin, unicode.Cyrillic)
	return words
}

func splitKeeping(text, marks string) []word {
	var words []word
	var current []rune
	endWord := func(shortened bool) {
		if len(current) > 0 {
			words = append(words, word{letters: current, shortened: shortened})
		}
		current = nil
	}
	runes := normalise(text)
	for i, r := range runes {
		switch {
		case isUnspaced(r):
			endWord(false)
			words = append(words, word{letters: []rune{r}})
		case unicode.IsLetter(r), unicode.IsDigit(r), strings.ContainsRune(marks, r):
			current = append(current, r)
		case r == '.' && isLoneLetter(runes, i-1) && isLoneLetter(runes, i+1):
			// The full stops in "a.p." or "L.W.S." do not part words.
		case strings.ContainsRune(apostrophes, r) && isLoneLetter(runes, i-1):
			// The article in "l'épaule" is no side.
			current = nil
		case r == '-' && isPrefixBefore(runes, i, len(current)):
			endWord(false)
			words[len(words)-1].hyphenated = true
		default:
			endWord(r == '.')
		}
	}
	endWord(false)
	return words
}

// isPrefixBefore tells whether the word of some length before a hyphen is joined to the next word alone.
func isPrefixBefore(runes []rune, hyphen, length int) bool {
	start := hyphen - length
	followsHyphen := start > 0 && runes[start-1] == '-'
	goesOn := hyphen+1 < len(runes) && !unicode.IsSpace(runes[hyphen+1])
	return length > 0 && goesOn && !followsHyphen
}

// Fold returns a text as the vocabulary compares it: in lower case and without accents.
func Fold(text string) string { return string(normalise(text)) }

// normalise returns a text in lower case, without accents and without full-width or half-width forms.
func normalise(text string) []rune {
	decomposed := strings.ToLower(norm.NFKD.String(text))
	runes := []rune(plainLetters.Replace(decomposed))
	return slices.DeleteFunc(runes, func(r rune) bool { return unicode.In(r, unicode.Mn, unicode.Cf) })
}

// isUnspaced tells whether a character belongs to a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	const longVowelMark = 'ー'
	return r == longVowelMark || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// isLoneLetter tells whether there is a letter at an index, with no letter beside it.
func isLoneLetter(runes []rune, index int) bool {
	isLetter := func(i int) bool {
		return i >= 0 && i < len(runes) && unicode.IsLetter(runes[i]) && !isUnspaced(runes[i])
	}
	return isLetter(index) && !isLetter(index-1) && !isLetter(index+1)
}

// units are those that are spelt like a view: cubic centimetres, millilitres, and the French gauge of a catheter.
var units = []string{"cc", "ml", "f"}

// startsWithQuantity tells whether the first two words of a text are a number and one of the [units].
func startsWithQuantity(text []word) bool {
	isNoDigit := func(r rune) bool { return !unicode.IsDigit(r) }
	isNumber := !slices.ContainsFunc(text[0].letters, isNoDigit)
	return isNumber && len(text) > 1 && slices.Contains(units, string(text[1].letters))
}
