// Package mention finds the words that a radiologist's report mentions and does not plainly negate.
//
// It follows the idea of NegEx (Chapman and others, 2001): a cue such as "no" negates the words beside it, as far as
// the end of the clause. The cues of each language are in languages.go. It does not judge doubt, history or the
// question that was asked, so "possible effusion" is a mention.
package mention

import (
	"slices"
	"strings"
)

// Words returns the words that a text mentions and does not negate, sorted, as the full-text index spells them.
func Words(text string) []string {
	var words []string
	for _, sentence := range sentences(text) {
		words = append(words, affirmedWords(sentence)...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Query is what a person has typed to search the reports.
type Query struct {
	// Words are spelt as by [Words]. They have only letters, marks and digits.
	Words []string
	// Negates tells that the person has typed a negation, such as "no effusion". Such mentions are not indexed.
	Negates bool
}

// ParseQuery reads typed words. No character has a special meaning.
func ParseQuery(typed string) Query {
	var words []string
	for _, t := range tokenise(typed) {
		if t != comma && t != colon {
			words = append(words, stem(t))
		}
	}
	negates := len(affirmedWords(typed)) < len(words)
	slices.Sort(words)
	return Query{Words: slices.Compact(words), Negates: negates}
}

// Matching returns the first of the sentences that mention the most of some words, and how many that is.
// The sentence is a part of the text, letter for letter.
func Matching(text string, words []string) (best string, mentioned int) {
	for _, sentence := range sentences(text) {
		if mentioned == len(words) {
			break
		}
		if !mayMention(sentence, words) {
			continue
		}
		affirmed := affirmedWords(sentence)
		count := 0
		for _, word := range words {
			if slices.Contains(affirmed, word) {
				count++
			}
		}
		if count > mentioned {
			best = sentence
			mentioned = count
		}
	}
	return best, mentioned
}

// mayMention is a quick test that passes every sentence which has one of some words.
func mayMention(sentence string, words []string) bool {
	return slices.ContainsFunc(tokenise(sentence), func(token string) bool { return slices.Contains(words, stem(token)) })
}

// Lead returns the sentence that stands for a text: the first of its conclusion, or else its first.
func Lead(text string) string {
	all := sentences(text)
	for n, sentence := range all {
		heading, rest, _ := strings.Cut(sentence, ":")
		if cues[strings.Join(tokenise(heading), " ")] != conclusion {
			continue
		}
		if strings.TrimSpace(rest) != "" {
			return strings.TrimSpace(rest)
		}
		if n+1 < len(all) {
			return all[n+1]
		}
	}
	if len(all) == 0 {
		return ""
	}
	return all[0]
}
