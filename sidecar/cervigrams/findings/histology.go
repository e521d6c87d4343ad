package findings

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// gradedTerm matches an abbreviation, its grade, and a plus sign that means "or worse", as in "cin ii+".
	gradedTerm    = regexp.MustCompile(`^(cin|vain|lsil|hsil|ais|scc)[ -]?(iii|ii|i|[123])?(\+)?$`)
	romanToArabic = strings.NewReplacer("iii", "3", "ii", "2", "i", "1")
	// abbreviation matches the words of a longer text that are written in capitals.
	abbreviation = regexp.MustCompile(`\b((cin|vain)(i{1,3}|\d)?|lsil|hsil|ais|cis|scc|hpv|i{1,3})\b`)
)

// Histology spells a result in one way: "cin II" is CIN2. In a longer text, abbreviations are in capitals and other
// words in lower case. The words stay as they were written, and [Read] tells what they mean.
func Histology(text string) string {
	text = fold(text)
	parts := gradedTerm.FindStringSubmatch(text)
	if parts == nil {
		return abbreviation.ReplaceAllStringFunc(text, strings.ToUpper)
	}
	term, grade, orWorse := parts[1], parts[2], parts[3]
	return strings.ToUpper(term) + romanToArabic.Replace(grade) + orWorse
}

// IsKnownHistology tells that a result has only the vocabulary's terms, and no free text.
func IsKnownHistology(text string) bool {
	return text == "" || gradedTerm.MatchString(fold(text)) || readHistology(text).understood()
}

// histologyToken matches a word, or any other character but a space.
var histologyToken = regexp.MustCompile(`[\pL\d]+|\S`)

// connectives are the words and signs that stand between terms and name no diagnosis.
var connectives = strings.Fields(`- to / ( ) [ ] : , ; . & | and or with invasive cervical of the cervix`)

// A statement is one diagnosis that a histology names.
type statement struct {
	// term has the diagnoses that the term stands for: CIN2 and CIN3 for HSIL.
	term diagnoses
	by   comparison
}

// possible returns the diagnoses of which the statement says that one is true.
func (s statement) possible() diagnoses { return s.term.bounded(s.by) }

// A histologyReading is what a text says. "CIN2/3" makes two statements, and "HSIL" makes one.
type histologyReading struct {
	statements []statement
	// hasFreeText tells that some words are outside the vocabulary.
	hasFreeText bool
}

func (r histologyReading) understood() bool { return len(r.statements) > 0 && !r.hasFreeText }

// readHistology finds the diagnoses in a stored result or in a filter.
func readHistology(text string) histologyReading {
	var reading histologyReading
	// sinceTerm has the tokens that have come since the last term.
	var sinceTerm []string
	// pending is a comparison that waits for its term.
	pending := exactly

	tokens := histologyToken.FindAllString(rewritten(text, histologyRewrites), -1)
	for len(tokens) > 0 {
		term, length := leadingTerm(tokens)
		if length > 0 {
			reading.add(statement{term: term, by: pending}, sinceTerm)
			tokens = tokens[length:]
			sinceTerm = nil
			pending = exactly
			continue
		}

		token := tokens[0]
		sign := comparison(token)
		closesTerm := sign == atLeast || sign == atMost
		isSign := closesTerm || sign == above || sign == below
		followsTerm := len(reading.statements) > 0 && strings.Trim(strings.Join(sinceTerm, ""), ")]") == ""
		switch {
		case closesTerm && followsTerm:
			reading.statements[len(reading.statements)-1].by = sign
		case isSign && !reading.hasFreeText:
			pending = sign
		case !slices.Contains(connectives, token):
			reading.hasFreeText = true
			pending = exactly
		}
		sinceTerm = append(sinceTerm, token)
		tokens = tokens[1:]
	}
	if pending != exactly {
		reading.hasFreeText = true
	}
	return reading
}

// leadingTerm returns the longest term that the tokens begin with, and how many tokens it takes, or 0 if there is none.
func leadingTerm(tokens []string) (term diagnoses, length int) {
	var words []string
	for n, token := range tokens {
		if token == "-" && n > 0 {
			continue
		}
		words = append(words, token)
		if len(words) > longestTerm {
			break
		}
		meaning, isTerm := histologyTerms[strings.Join(words, " ")]
		if isTerm {
			term = meaning
			length = n + 1
		}
	}
	return term, length
}

// add appends a statement. The link has the tokens that stand between it and the statement before it.
func (r *histologyReading) add(next statement, link []string) {
	if len(r.statements) == 0 {
		r.statements = append(r.statements, next)
		return
	}
	previous := &r.statements[len(r.statements)-1]
	joint := strings.Join(link, " ")
	explains := slices.Contains([]string{"(", "[", "/", "-", ":"}, joint) && previous.by == exactly
	qualifies := explains || (joint == "" && previous.by == exactly)
	// LAST uses LSIL and HSIL for the vagina too, and tells the site by the term that follows.
	namesSite := previous.term.within(anyCIN) && next.term.within(anyVaIN) && joint == "("

	switch {
	case qualifies && (next.term.within(previous.term) || namesSite):
		// "HSIL (CIN2)" is CIN2.
		*previous = next
	case (explains || next.term == anyCIN) && previous.term.within(next.term) && next.by == exactly:
		// So is "CIN2 (HSIL)", and "high-grade CIN" is HSIL.
	case joint == "-" || joint == "to":
		for _, between := range previous.term.stepsTo(next.term) {
			r.statements = append(r.statements, statement{term: between})
		}
		r.statements = append(r.statements, next)
	default:
		r.statements = append(r.statements, next)
	}
}
