package header

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// Rule gives a code to the images whose description or body part matches.
type Rule struct {
	// Match is a regular expression, tried without regard to case on BodyPartExamined and on each
	// description of the series, the protocol, the study or the procedure, each by itself.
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
	// words is nil for the built-in vocabulary.
	words *vocabulary.Vocabulary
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

// WithVocabulary returns a labeller with the same rules that knows a site's own words.
func (l *Labeller) WithVocabulary(words *vocabulary.Vocabulary) *Labeller {
	return &Labeller{rules: l.rules, words: words}
}

// Vocabulary returns the words that the labeller knows.
func (l *Labeller) Vocabulary() *vocabulary.Vocabulary {
	if l.words == nil {
		return vocabulary.Builtin()
	}
	return l.words
}

// Label returns the partial code that a header implies, or irma.Unknown.
//
// The witnesses give the anatomy and the direction; rules can give any axis. Where rules speak about an axis they
// outrank the witnesses, which may only refine them. Where two rules or two witnesses disagree, the label has
// a wildcard.
func (l *Labeller) Label(h record.Header) irma.Code {
	label, _ := l.LabelAndSide(h)
	return label
}

// LabelAndSide returns the [Labeller.Label] of a header, and the side of the body that a tag may take from it.
// That is irma.NoSide if the attributes, the descriptions of the image and the rules name both sides between them.
func (l *Labeller) LabelAndSide(h record.Header) (irma.Code, irma.Side) {
	witnesses := readWitnesses(l.Vocabulary(), h, irma.NoSide)
	var rules []irma.Code
	for _, w := range witnesses {
		rules = append(rules, l.matchingRules(w)...)
	}
	side := agreedSide(h, witnesses, rules)
	if side != irma.NoSide {
		// Some body parts, such as the ribs, have a code only on a side.
		witnesses = readWitnesses(l.Vocabulary(), h, side)
	}

	label := irma.Unknown
	label = withSettledAxis(label, irma.Anatomy, rules, agreedBy(irma.Anatomy, witnesses))
	label = withSettledAxis(label, irma.Direction, rules, agreedView(witnesses, label))
	label = withSettledAxis(label, irma.Technique, rules, irma.Unknown)
	label = withSettledAxis(label, irma.Biosystem, rules, irma.Unknown)
	if label.Side() != side {
		label = label.WithSide(side)
	}

	if h.Laterality == irma.NoSide {
		// An L or an R in a description can mean much else, so it counts only with a body part that has sides.
		return label, label.Side()
	}
	return label, side
}

// agreedSide returns the side on which the witnesses of the image and the matching rules agree. The witnesses of the
// whole examination do not count, since the other side is often taken for comparison. Nor does BodyPartExamined, which
// [Read] has weighed already.
func agreedSide(h record.Header, witnesses []Witness, rules []irma.Code) irma.Side {
	if h.BothSides {
		return irma.NoSide
	}
	var sides []irma.Side
	for _, w := range witnesses {
		counts := !w.WholeExam && w.Attribute != bodyPartExamined
		if counts && w.Side != irma.NoSide {
			sides = append(sides, w.Side)
		}
	}
	for _, rule := range rules {
		if rule.Side() != irma.NoSide {
			sides = append(sides, rule.Side())
		}
	}
	return onlySide(sides)
}

// isDescription tells whether a witness is a description, or the code of a protocol or procedure.
func isDescription(w Witness) bool {
	defined := []string{bodyPartExamined, anatomicRegionSequence, viewPosition, viewCodeSequence, "Laterality"}
	return !slices.Contains(defined, w.Attribute)
}

// matchingRules returns the code of each rule that matches a witness's text.
func (l *Labeller) matchingRules(w Witness) []irma.Code {
	if !isDescription(w) && w.Attribute != bodyPartExamined {
		return nil
	}
	var codes []irma.Code
	for _, rule := range l.rules {
		if rule.match.MatchString(w.Text) {
			codes = append(codes, rule.code)
		}
	}
	return codes
}

// applyRules replaces what a witness's words say by what the matching rules say, on each axis that those state.
func (l *Labeller) applyRules(w *Witness) {
	var parts, views []irma.Code
	for _, code := range l.matchingRules(*w) {
		if code.Stated(irma.Anatomy) != "" {
			parts = appendNew(parts, irma.Unknown.WithAxis(irma.Anatomy, code.Axis(irma.Anatomy)).WithoutSide())
		}
		if code.Stated(irma.Direction) != "" {
			views = appendNew(views, irma.Unknown.WithAxis(irma.Direction, code.Axis(irma.Direction)))
		}
		if code.Side() != irma.NoSide {
			w.Side = code.Side()
		}
	}
	if len(parts) > 0 {
		w.Anatomy = parts
	}
	if len(views) > 0 {
		w.Views = views
	}
}

// withSettledAxis sets one axis of a label to what the rules agree on, or to the witnesses' value if that refines it.
func withSettledAxis(label irma.Code, axis irma.Axis, rules []irma.Code, witnessed irma.Code) irma.Code {
	value, disputed := agreed(axis, rules)
	label = label.WithAxis(axis, value)
	if disputed {
		return label
	}
	return refined(label, axis, witnessed)
}

// refined gives a code the value that another one has on an axis, if that continues its own.
func refined(code irma.Code, axis irma.Axis, other irma.Code) irma.Code {
	if !strings.HasPrefix(other.Stated(axis), code.Stated(axis)) {
		return code
	}
	return code.WithAxis(axis, other.Stated(axis))
}
