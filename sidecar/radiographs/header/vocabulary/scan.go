package vocabulary

import (
	"slices"
	"strings"
)

// scanner finds the phrases in a text, from left to right.
type scanner struct {
	vocabulary *Vocabulary
	// about has the body parts that the text is about, if they are known before the scan.
	about []string
	// found has the meaning of each phrase, in the order of the text. Stop words are left out.
	found   []entry
	unknown []string
	// languages are those of the body parts that have been found so far. English is among them as soon as
	// there is one, because its abbreviations are used in every language.
	languages []string
	// negating is set if a word such as "without" applies to the next phrase.
	negating bool
	// hasNegation is set once there has been such a word.
	hasNegation bool
}

func (s *scanner) scan(text []word) {
	for len(text) > 0 {
		foundBefore := len(s.found)
		isNegated := s.negating
		taken := s.take(text)
		saidNothing := taken == 1 && len(s.found) == foundBefore
		if saidNothing && !isNegated {
			s.noteUnsureSide(text[0])
		}
		text = text[taken:]
	}
}

// take reads what stands at the start of a text, and returns its number of words.
func (s *scanner) take(text []word) int {
	if text[0].unreadable {
		return 1
	}
	taken := s.takePhrase(text)
	if taken == 0 {
		taken = s.takeCompound(text[0])
	}
	if taken == 0 {
		taken = s.takeUnknown(text)
	}
	return taken
}

// takePhrase takes the longest phrase at the start of a text, and returns its number of words, or 0.
func (s *scanner) takePhrase(text []word) int {
	for _, m := range s.vocabulary.phrases.matches(text) {
		chosen, ok := s.choose(s.applicable(m.entries))
		if !ok {
			continue
		}
		if chosen.unknown || s.isPrefix(chosen, text) {
			s.noteUnknown(text[:m.words])
		} else {
			s.note(chosen, m.entries)
		}
		return m.words
	}
	return 0
}

// isPrefix tells that what looks like the initial of a side is only the start of a word, as in "re-imaging" or "L-5".
// It is a side if a body part, a view or another side follows the hyphen.
func (s *scanner) isPrefix(chosen entry, text []word) bool {
	mayBePrefix := isInitialOfSide(chosen) && text[0].hyphenated && len(text) > 1
	if !mayBePrefix {
		return false
	}
	following := s.vocabulary.phrases.matches(text[1:])
	saysSomething := func(e entry) bool { return len(e.parts)+len(e.views)+len(e.sides) > 0 }
	return len(following) == 0 || !slices.ContainsFunc(following[0].entries, saysSomething)
}

// choose returns the meaning that a phrase has at this place. A doubtful meaning applies after a body part in its own
// language: "face" is a view after "genou", and "DX" is a side after "ginocchio". A doubtful body part is taken for
// now, and [withoutDoubtfulParts] decides about it.
func (s *scanner) choose(entries []entry) (entry, bool) {
	preferences := []func(entry) bool{
		func(e entry) bool {
			return e.doubtful && e.effect != unsureSide && slices.Contains(s.languages, e.language)
		},
		func(e entry) bool { return !e.doubtful },
		func(e entry) bool { return len(e.parts) > 0 },
	}
	for _, isPreferred := range preferences {
		index := slices.IndexFunc(entries, isPreferred)
		if index >= 0 {
			return entries[index], true
		}
	}
	return entry{}, false
}

// note records the meaning that was chosen from a phrase's entries.
func (s *scanner) note(chosen entry, entries []entry) {
	if chosen.effect == negation {
		s.negating = true
		s.hasNegation = true
		return
	}
	if s.negating {
		// In "without left hand", the negation goes on past the side.
		s.negating = chosen.isOnlyASide()
		return
	}
	if chosen.isStopWord() {
		return
	}
	s.found = append(s.found, chosen)
	for _, e := range entries {
		if len(e.parts) > 0 {
			s.languages = appendNew(s.languages, e.language, english)
		}
	}
}

// noteUnsureSide records the side that a word would name elsewhere, though it was not taken for one here.
func (s *scanner) noteUnsureSide(w word) {
	for _, m := range s.vocabulary.phrases.matches([]word{w}) {
		index := slices.IndexFunc(m.entries, func(e entry) bool { return e.isOnlyASide() })
		if index >= 0 {
			unsure := meaning{sides: m.entries[index].sides, effect: unsureSide}
			s.found = append(s.found, entry{meaning: unsure, length: len(w.letters)})
			return
		}
	}
}

// takeCompound takes a word that is made of known pieces, and returns 1, or else 0.
func (s *scanner) takeCompound(w word) int {
	pieces := s.vocabulary.compound(w)
	for _, entries := range pieces {
		if entries[0].appliesTo(s.about) {
			s.note(entries[0], entries)
		} else {
			s.noteUnknown([]word{w})
		}
	}
	return min(len(pieces), 1)
}

// takeUnknown takes the word at the start of a text. In Chinese and Japanese that is all characters up to the next
// known phrase, and a number takes its unit along. It returns how many it took.
func (s *scanner) takeUnknown(text []word) int {
	count := 1
	if startsWithQuantity(text) {
		count = 2
	}
	for count < len(text) {
		continues := isUnspaced(text[0].letters[0]) && isUnspaced(text[count].letters[0])
		if !continues || len(s.vocabulary.phrases.matches(text[count:])) > 0 {
			break
		}
		count++
	}
	s.noteUnknown(text[:count])
	return count
}

func (s *scanner) noteUnknown(words []word) {
	s.negating = false
	var phrase strings.Builder
	for i, w := range words {
		if i > 0 && !isUnspaced(w.letters[0]) {
			phrase.WriteRune(space)
		}
		phrase.WriteString(string(w.letters))
	}
	s.unknown = appendNew(s.unknown, phrase.String())
}

// appendNew appends the values that a list does not have yet.
func appendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
