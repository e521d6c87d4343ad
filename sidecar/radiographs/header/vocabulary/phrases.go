package vocabulary

import (
	"slices"
	"unicode"
)

const (
	// maxEnding is the number of letters that may follow a stem.
	maxEnding = 4
	// minShortened is the number of letters that a shortened word needs to be recognised.
	minShortened = 4
	// space stands between the words of a phrase. A text may leave it out, as in CSPINE.
	space = ' '
)

// node is a node of the trie that holds all phrases, letter by letter.
type node struct {
	next map[rune]*node
	// entries are the meanings of the phrase that ends here.
	entries []entry
}

// insert adds a phrase below the root, and returns the node at which it ends.
func (n *node) insert(phrase []word) *node {
	for i, w := range phrase {
		if i > 0 {
			n = n.child(space)
		}
		for _, letter := range w.letters {
			n = n.child(letter)
		}
	}
	return n
}

// child returns the node that follows a letter, and makes it if there is none.
func (n *node) child(letter rune) *node {
	if n.next == nil {
		n.next = map[rune]*node{}
	}
	if n.next[letter] == nil {
		n.next[letter] = new(node)
	}
	return n.next[letter]
}

// match is a phrase that fits the start of a text.
type match struct {
	entries []entry
	// words is the number of the text's words that the phrase covers.
	words int
	// guessed is the number of letters that were skipped as endings, or missing from a shortened word.
	guessed int
}

// matches returns the phrases that fit the start of a text. The longest come first, and among them the most literal.
func (n *node) matches(text []word) []match {
	s := search{text: text}
	s.walk(n, 0, 0, 0)
	slices.SortStableFunc(s.found, func(a, b match) int {
		if a.words != b.words {
			return b.words - a.words
		}
		return a.guessed - b.guessed
	})
	return s.found
}

// search collects the matches of one text.
type search struct {
	text  []word
	found []match
}

// walk follows the text down the trie, from a position in the word at an index.
func (s *search) walk(n *node, index, position, guessed int) {
	if n == nil {
		return
	}
	letters := s.text[index].letters
	remaining := len(letters) - position
	if position > 0 && remaining <= maxEnding {
		s.endWord(n.next[stemMark], index, guessed+remaining)
	}
	if remaining > 0 {
		s.walk(n.next[letters[position]], index, position+1, guessed)
		// A number is never cut in two, so that 34 is not read as 3/4.
		insideNumber := position > 0 && unicode.IsDigit(letters[position-1]) && unicode.IsDigit(letters[position])
		if !insideNumber {
			s.walk(n.next[space], index, position, guessed)
		}
		return
	}
	s.endWord(n, index, guessed)
	if s.text[index].shortened && len(letters) >= minShortened {
		s.complete(n, index, guessed)
	}
}

// endWord notes a phrase that ends with the word at an index, and goes on to the next word.
func (s *search) endWord(n *node, index, guessed int) {
	if n == nil {
		return
	}
	if len(n.entries) > 0 {
		s.found = append(s.found, match{entries: n.entries, words: index + 1, guessed: guessed})
	}
	if index+1 < len(s.text) && !s.text[index+1].unreadable {
		s.walk(n.next[space], index+1, 0, guessed)
	}
}

// complete notes a match for a shortened word, if all the ways to complete it mean the same.
func (s *search) complete(n *node, index, guessed int) {
	entries := n.completions()
	if len(entries) == 0 {
		return
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return !e.equal(entries[0].meaning) }) {
		return
	}
	// Any stem that fits is a better reading than a completion.
	s.found = append(s.found, match{entries: entries, words: index + 1, guessed: guessed + maxEnding + 1})
}

// completions returns the entries of the first phrase that ends on each path below a node, within the same word.
func (n *node) completions() []entry {
	if len(n.entries) > 0 {
		return n.entries
	}
	var entries []entry
	for letter, child := range n.next {
		if letter != space {
			entries = append(entries, child.completions()...)
		}
	}
	return entries
}
