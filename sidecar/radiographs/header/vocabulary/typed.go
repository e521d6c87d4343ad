package vocabulary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// maxTyped is the length in bytes of the longest text that a person may type.
const maxTyped = 256

// wordPattern finds a letter at the start of a text, or two at the start of a later part. No IRMA code has either.
var wordPattern = regexp.MustCompile(`(^|[^\pL\d*])\pL\pL|^\s*\pL`)

// HasWords tells whether a person has typed words, as opposed to an IRMA code or a prefix.
func HasWords(text string) bool { return wordPattern.MatchString(text) }

// Code returns the code that a person means by words such as "left knee lateral". What they leave open is a wildcard.
// It is an error if a word is unknown or a negation, or if the words name several body parts, several views, or
// neither. The error is an [UnstatableSide] if the code would lose their side.
func (v *Vocabulary) Code(words string) (irma.Code, error) {
	code, reading, err := v.readTyped(words)
	if err != nil || reading.Side() == irma.NoSide || code.Side() == reading.Side() {
		return code, err
	}
	// A person who names the forearm means all of it, for which there is a term on each side.
	whole := code.WithAxis(irma.Anatomy, reading.parts[0]+"0").WithSide(reading.Side())
	if whole.Side() != reading.Side() {
		return irma.Unknown, unstatableSide(words, reading)
	}
	return whole, nil
}

// readTyped returns the code of some words, which has their side only where the very term that they name has one.
func (v *Vocabulary) readTyped(words string) (code irma.Code, reading Reading, err error) {
	if len(words) > maxTyped {
		return irma.Unknown, reading, fmt.Errorf("%.40q is longer than %d bytes", words, maxTyped)
	}
	reading = v.read(split(words), nil)
	code, err = codeOf(words, reading)
	return code, reading, err
}

// codeOf returns the one body part and the one view in the reading of some words.
func codeOf(words string, reading Reading) (irma.Code, error) {
	if len(reading.Unknown) > 0 {
		const format = `%q is not a known body part, view or side; write words such as "left knee lateral"`
		return irma.Unknown, fmt.Errorf(format, strings.Join(reading.Unknown, " "))
	}
	if reading.hasNegation {
		return irma.Unknown, fmt.Errorf("%q says what an image does not show; name only what it shows", words)
	}
	code, err := withOnlyTerm(irma.Unknown, irma.Anatomy, reading.Anatomy(reading.Side()))
	if err == nil {
		code, err = withOnlyTerm(code, irma.Direction, reading.Views())
	}
	if err != nil {
		return irma.Unknown, fmt.Errorf("%q %w", words, err)
	}
	if code.IsUnknown() {
		return irma.Unknown, fmt.Errorf("%q names neither a body part nor a view", words)
	}
	if len(reading.parts) == 0 && reading.Side() != irma.NoSide {
		return irma.Unknown, fmt.Errorf("%q names a side, but no body part", words)
	}
	return code, nil
}

// UnstatableSide is the error of words that are understood, but name a side for which the IRMA code has no term.
type UnstatableSide string

func (u UnstatableSide) Error() string { return string(u) }

// unstatableSide returns the error for the side in some words. It offers the terms within their body part that do have
// that side, if they are few.
func unstatableSide(words string, reading Reading) error {
	const maxOffered = 2
	message := fmt.Sprintf("%q names a side, which the IRMA code cannot state for this body part; ", words)
	message += "leave the side out"
	var offered []string
	for _, term := range termsOnSide(prefixesOf(reading.parts[0]), reading.Side()) {
		offered = append(offered, fmt.Sprintf("%s (%s)", irma.Builtin().Meaning(irma.Anatomy, term), term))
	}
	if len(offered) > 0 && len(offered) <= maxOffered {
		message += ", or give the code for " + strings.Join(offered, " or ")
	}
	return UnstatableSide(message)
}

// Patterns is like [Vocabulary.Code], but for a search. A code shows what the words name if it matches one of the
// patterns. They take in the terms below the one named, so "knee" finds the left knee, the right knee and the kneecap.
// A side is an error where no term has one, as for the kneecap.
func (v *Vocabulary) Patterns(words string) ([]irma.Code, error) {
	code, reading, err := v.readTyped(words)
	if err != nil {
		return nil, err
	}
	if len(reading.parts) == 0 {
		return []irma.Code{code}, nil
	}
	prefixes := prefixesOf(reading.parts[0])
	if reading.Side() != irma.NoSide {
		prefixes = termsOnSide(prefixes, reading.Side())
	}
	if len(prefixes) == 0 {
		// To pass over the side would find the other one too, and a route would send it.
		return nil, unstatableSide(words, reading)
	}
	var patterns []irma.Code
	for _, prefix := range prefixes {
		patterns = append(patterns, code.WithAxis(irma.Anatomy, prefix))
	}
	if reading.Side() == irma.NoSide && !slices.ContainsFunc(patterns, code.Matches) {
		// The ribs have a term only on a side. Without one their tag stops at 51*, below which is the sternum too.
		patterns = append(patterns, code.AndNoFurther(irma.Anatomy))
	}
	return patterns, nil
}

// prefixesOf returns the prefixes of the anatomy under which a body part is filed, on any side.
// One prefix is not always enough: a finger is 411, but a finger of the left hand is 416.
func prefixesOf(part string) []string {
	region := strings.TrimRight(part, "0")
	prefixes := []string{region}
	if !isPaired(part) {
		return prefixes
	}
	named := irma.Unknown.WithAxis(irma.Anatomy, part)
	for _, side := range []irma.Side{irma.Left, irma.Right} {
		sided := named.WithSide(side).Stated(irma.Anatomy)
		if !isWithin(sided, region) {
			prefixes = append(prefixes, sided)
		}
	}
	return prefixes
}

// termsOnSide returns the terms of the anatomy that lie within some prefixes and name a side.
func termsOnSide(prefixes []string, side irma.Side) []string {
	terms := partsWithin(irma.Builtin().Terms(irma.Anatomy), prefixes)
	return slices.DeleteFunc(terms, func(term string) bool {
		return irma.Unknown.WithAxis(irma.Anatomy, term).Side() != side
	})
}

// withOnlyTerm sets an axis of a code to the term that was named, if any was. Several terms are an error.
func withOnlyTerm(code irma.Code, axis irma.Axis, named []irma.Code) (irma.Code, error) {
	switch len(named) {
	case 0:
		return code, nil
	case 1:
		return code.WithAxis(axis, named[0].Axis(axis)), nil
	}
	var meanings []string
	for _, term := range named {
		meanings = append(meanings, irma.Builtin().Meaning(axis, term.Axis(axis)))
	}
	return irma.Unknown, fmt.Errorf("can mean %s; name one of them", strings.Join(meanings, " or "))
}
