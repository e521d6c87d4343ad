package findings

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// This file has the wording that the histology, the HPV result and the Swede score share.

// dashes matches every kind of hyphen and dash, and the minus sign.
var dashes = regexp.MustCompile(`[\p{Pd}−]`)

// fold returns a text in lower case and in Unicode's compatibility form, with single spaces between its words.
func fold(text string) string {
	lower := strings.ToLower(norm.NFKC.String(text))
	return strings.Join(strings.Fields(lower), " ")
}

// A rewrite replaces every match of a pattern.
type rewrite struct {
	from *regexp.Regexp
	to   string
}

func newRewrite(pattern, to string) rewrite {
	return rewrite{from: regexp.MustCompile(pattern), to: to}
}

// rewritten folds a text, makes every dash a hyphen, and applies the rewrites in order.
func rewritten(text string, rewrites []rewrite) string {
	text = dashes.ReplaceAllString(fold(text), "-")
	for _, r := range rewrites {
		text = r.from.ReplaceAllString(text, r.to)
	}
	return text
}

// A comparison widens a grade or a score to a part of its scale.
type comparison string

// Each comparison is the sign that the [comparisonRewrites] leave in a text.
const (
	exactly comparison = ""
	atLeast comparison = "≥"
	atMost  comparison = "≤"
	above   comparison = ">"
	below   comparison = "<"
)

// comparisonRewrites reduce the ways to write a comparison to its sign, which may stand before or after its term.
var comparisonRewrites = []rewrite{
	newRewrite(`> ?=|=>|⩾|\bat least\b|\b(or|and) (worse|more|higher|greater|above|over|up)\b`, string(atLeast)),
	newRewrite(`< ?=|=<|⩽|\bat most\b|\bup to\b|\b(or|and) (better|less|lower|below|under)\b`, string(atMost)),
	newRewrite(`\b(worse|more|higher|greater) than\b|\b(above|over)\b`, string(above)),
	newRewrite(`\b(better|less|lower) than\b|\b(below|under)\b`, string(below)),
}

// apply returns the first and the last step that the comparison names on a scale from 0 to top, for a term that covers
// the steps from first to last. If it names none, the last comes just before the first.
func (c comparison) apply(first, last, top int) (from, to int) {
	switch c {
	case atLeast:
		return first, top
	case above:
		return last + 1, top
	case atMost:
		return 0, last
	case below:
		return 0, first - 1
	default:
		return first, last
	}
}
