package mention

import (
	"slices"
	"strings"
)

// phrase is one token, or the several tokens of a cue.
type phrase struct {
	tokens  []string
	role    role
	negated bool
}

// longestCue is in tokens.
const longestCue = 5

// phrasesOf groups tokens into phrases. Where several cues start at one token, it takes the longest.
func phrasesOf(tokens []string) []phrase {
	var phrases []phrase
	for len(tokens) > 0 {
		length := 1
		if startsCue[tokens[0]] {
			length = min(longestCue, len(tokens))
		}
		for length > 1 && cues[strings.Join(tokens[:length], " ")] == plain {
			length--
		}
		phrases = append(phrases, phrase{tokens: tokens[:length], role: cues[strings.Join(tokens[:length], " ")]})
		tokens = tokens[length:]
	}
	return phrases
}

// affirmedWords returns the stems of the words of a sentence that no cue negates. A cue negates itself too.
func affirmedWords(sentence string) []string {
	phrases := phrasesOf(tokenise(sentence))
	for n := range phrases {
		switch phrases[n].role {
		case negatesNext:
			phrases[n].negated = true
			if isWholeAnswer(phrases, n) {
				negateBackward(phrases[:n])
			} else {
				negateForward(phrases[n+1:])
			}
		case negatesPrevious:
			phrases[n].negated = true
			negateBackward(phrases[:n])
		case negatesEither:
			phrases[n].negated = true
			if len(firstItem(phrases[n+1:])) == 0 {
				negateBackward(phrases[:n])
			} else {
				negateForward(phrases[n+1:])
			}
		}
	}

	var words []string
	for _, p := range phrases {
		if p.negated || p.role == pause || p.role == label {
			continue
		}
		for _, token := range p.tokens {
			words = append(words, stem(token))
		}
	}
	return words
}

// isWholeAnswer tells whether a cue is all that follows a label, as in "Effusion: no".
func isWholeAnswer(phrases []phrase, n int) bool {
	return n > 0 && phrases[n-1].role == label && len(firstItem(phrases[n+1:])) == 0
}

// maxScope is the most phrases that one cue reaches. It keeps the work in proportion to the length of the text.
const maxScope = 40

// endsScope tells whether no negation reaches across a phrase.
func endsScope(p phrase) bool {
	return slices.Contains([]role{boundary, falseNegation, negatesNext, negatesPrevious, negatesEither}, p.role)
}

// clauseOf returns the phrases up to the first that ends a scope.
func clauseOf(phrases []phrase) []phrase {
	phrases = phrases[:min(len(phrases), maxScope)]
	end := slices.IndexFunc(phrases, endsScope)
	if end < 0 {
		return phrases
	}
	return phrases[:end]
}

// firstItem returns the phrases of a clause up to its first comma or "and".
func firstItem(phrases []phrase) []phrase {
	clause := clauseOf(phrases)
	end := slices.IndexFunc(clause, separatesItems)
	if end < 0 {
		return clause
	}
	return clause[:end]
}

func separatesItems(p phrase) bool { return p.role == pause || p.role == addition }

// isBareItem tells whether some phrases only name a thing, as the items of a list do.
// "Pleural effusion" does, whereas "small effusion" and "the heart is enlarged" say that something is there.
func isBareItem(item []phrase) bool {
	const longestName = 2
	return len(item) <= longestName && !slices.ContainsFunc(item, func(p phrase) bool { return p.role == qualifier })
}

// negateForward negates the clause with which some phrases start. It goes past a comma only within a list.
func negateForward(phrases []phrase) {
	clause := clauseOf(phrases)
	for n := range clause {
		if separatesItems(clause[n]) {
			rest := clause[n+1:]
			listGoesOn := slices.ContainsFunc(rest, func(p phrase) bool { return p.role == alternative })
			if !listGoesOn && !isBareItem(firstItem(rest)) {
				return
			}
		}
		clause[n].negated = true
	}
}

// negateBackward negates the item with which some phrases end, and the bare items that are listed before it.
func negateBackward(phrases []phrase) {
	phrases = phrases[max(0, len(phrases)-maxScope):]
	end := len(phrases)
	for end > 0 {
		start := end
		for start > 0 && !endsScope(phrases[start-1]) && !separatesItems(phrases[start-1]) {
			start--
		}
		isLastItem := end == len(phrases)
		if !isLastItem && !isBareItem(phrases[start:end]) {
			return
		}
		for n := start; n < end; n++ {
			phrases[n].negated = true
		}
		// In "Cardiomegaly, effusion absent" the comma parts two statements. A list has an "and" before its last item.
		if start == 0 || endsScope(phrases[start-1]) || (isLastItem && phrases[start-1].role == pause) {
			return
		}
		end = start - 1
	}
}
