package mention

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wrappedLine is the length from which a line without a full stop is taken to go on in the next.
const wrappedLine = 60

var (
	// notAnEnd matches the start of a sentence whose last full stop is that of a list's number or an abbreviation.
	notAnEnd = regexp.MustCompile(`(?i)(^|[:\n])\s*\d{1,2}\.$|(^|[\s(.])(\pL|vs|dr|bzw|ca|re|li|approx)\.$`)
	// newItem matches a line that starts with a bullet, a number or a heading.
	newItem = regexp.MustCompile(`^([-*•]|\d{1,2}[.)]\s|\pL[\pL ]{0,30}:)`)
)

// sentences splits a text. Each sentence is a part of it, letter for letter.
func sentences(text string) []string {
	var all []string
	start := 0
	end := func(at int) {
		sentence := strings.TrimSpace(text[start:at])
		if sentence != "" {
			all = append(all, sentence)
		}
		start = at
	}
	for at, r := range text {
		switch r {
		case '.', '!', '?', ';':
			if endsAtMark(text[start:at+1], text[at+1:]) {
				end(at + 1)
			}
		case '\n':
			if endsAtLineBreak(text[start:at], text[at+1:]) {
				end(at)
			}
		}
	}
	end(len(text))
	return all
}

// endsAtMark tells whether the punctuation mark with which before ends is the end of a sentence.
func endsAtMark(before, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	if !strings.HasSuffix(before, ".") {
		return true
	}
	// Only the last few characters matter, and a long sentence must not be searched again at each full stop.
	const longestAbbreviation = 16
	if notAnEnd.MatchString(before[max(0, len(before)-longestAbbreviation):]) {
		return false
	}
	return after == "" || unicode.IsSpace(next) || unicode.IsUpper(next)
}

// endsAtLineBreak tells a line that is a sentence of its own from one that the sender has wrapped.
func endsAtLineBreak(before, after string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	nextLine, _, _ := strings.Cut(after, "\n")
	nextLine = strings.TrimSpace(nextLine)
	tokens := tokenise(line)
	if len(tokens) == 0 || nextLine == "" || newItem.MatchString(nextLine) {
		return true
	}

	last := tokens[len(tokens)-1]
	answersALabel := len(tokens) > 1 && tokens[len(tokens)-2] == colon
	leadsOn := last == comma || last == colon || cues[last] == alternative || cues[last] == negatesNext
	first, _ := utf8.DecodeRuneInString(nextLine)
	isWrapped := leadsOn || unicode.IsLower(first) || len(line) >= wrappedLine
	return answersALabel || !isWrapped
}
