package header

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Rule gives a code to the images whose description matches.
type Rule struct {
	// Match is a regular expression, tried without regard to case on the series description,
	// the protocol name and the study description, each by itself.
	Match string `toml:"match"`
	// Code is an IRMA code or prefix, such as "*-11-500".
	Code string `toml:"code"`
}

type compiledRule struct {
	match *regexp.Regexp
	code  irma.Code
}

// Labeller derives training labels from headers. The zero value has no rules. Goroutines may share one.
type Labeller struct {
	rules []compiledRule
}

// NewLabeller checks a site's rules. An error names the rule by its number, from 1.
func NewLabeller(rules []Rule) (*Labeller, error) {
	l := &Labeller{}
	for i, rule := range rules {
		compiled, err := rule.compile()
		if err != nil {
			return nil, fmt.Errorf("label rule %d: %w", i+1, err)
		}
		l.rules = append(l.rules, compiled)
	}
	return l, nil
}

func (r Rule) compile() (compiledRule, error) {
	match, err := regexp.Compile("(?i)" + r.Match)
	if err != nil {
		return compiledRule{}, fmt.Errorf("match: %w", err)
	}
	if match.MatchString("") {
		return compiledRule{}, fmt.Errorf("match %q also fits an empty description; make it require some text", r.Match)
	}
	code, err := irma.ParsePrefix(r.Code)
	if err != nil {
		return compiledRule{}, err
	}
	if code.IsUnknown() {
		return compiledRule{}, fmt.Errorf(`code %q states nothing; give one such as "*-11-500"`, r.Code)
	}
	return compiledRule{match: match, code: code}, nil
}

// Label returns the partial code that a header implies, or irma.Unknown.
//
// Attributes give the anatomy and the direction; rules can give any axis. Where rules speak about an axis they
// outrank the attributes, which may only refine them. Where two rules or two attributes disagree, the label has
// a wildcard.
func (l *Labeller) Label(h record.Header) irma.Code {
	rules := l.matchingRules(h)
	label := irma.Unknown
	label = withSettledAxis(label, irma.Anatomy, rules, agreedAnatomy(h))
	label = withSettledAxis(label, irma.Direction, rules, agreedView(h, label))
	label = withSettledAxis(label, irma.Technique, rules, irma.Unknown)
	label = withSettledAxis(label, irma.Biosystem, rules, irma.Unknown)

	switch {
	case h.Laterality == irma.NoSide:
		return label
	case label.Side() == irma.NoSide:
		return label.WithSide(h.Laterality)
	case label.Side() != h.Laterality:
		return label.WithSide(irma.NoSide)
	}
	return label
}

// matchingRules returns a claim for each rule that matches one of the header's descriptions.
func (l *Labeller) matchingRules(h record.Header) []claim {
	var matched []claim
	for _, rule := range l.rules {
		if slices.ContainsFunc(descriptions(h), rule.match.MatchString) {
			matched = append(matched, claim{code: rule.code})
		}
	}
	return matched
}

// withSettledAxis sets one axis of a label to what the rules agree on, or to the attributes' value if that refines it.
func withSettledAxis(label irma.Code, axis irma.Axis, rules []claim, attributes irma.Code) irma.Code {
	value, disputed := agreed(axis, rules)
	stated := attributes.Stated(axis)
	if !disputed && strings.HasPrefix(stated, value) {
		value = stated
	}
	return label.WithAxis(axis, value)
}

// descriptions returns the descriptions that are not empty, the most specific first.
func descriptions(h record.Header) []string {
	all := []string{h.SeriesDescription, h.ProtocolName, h.StudyDescription}
	return slices.DeleteFunc(all, func(s string) bool { return s == "" })
}
