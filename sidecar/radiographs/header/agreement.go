package header

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

var (
	frontal   = irma.FromViewPosition("FRONTAL")
	lateral   = irma.FromViewPosition("LATERAL")
	upperLimb = irma.FromBodyPart("UPPERLIMB", irma.NoSide)
	lowerLimb = irma.FromBodyPart("LOWERLIMB", irma.NoSide)
)

func isLimb(c irma.Code) bool { return c.Matches(upperLimb) || c.Matches(lowerLimb) }

// agreed returns the most specific value of an axis that no code disputes, and whether a dispute cut it short.
func agreed(axis irma.Axis, codes []irma.Code) (value string, disputed bool) {
	for range axis.Len() {
		digits := nextDigits(axis, codes, value)
		if len(digits) != 1 {
			return value, len(digits) > 1
		}
		value += string(digits)
	}
	return value, false
}

// nextDigits returns the different digits with which the codes continue a prefix of an axis.
// A 0 gives way to any other digit, since it only means "not specified further".
func nextDigits(axis irma.Axis, codes []irma.Code, prefix string) []byte {
	var digits []byte
	for _, code := range codes {
		stated := code.Stated(axis)
		if len(stated) > len(prefix) && strings.HasPrefix(stated, prefix) {
			digits = append(digits, stated[len(prefix)])
		}
	}
	slices.Sort(digits)
	digits = slices.Compact(digits)
	if len(digits) > 1 && digits[0] == '0' {
		return digits[1:]
	}
	return digits
}

// agreedBy returns a code with the anatomy or the direction on which the witnesses agree.
//
// The witnesses that name one term for this very image come first. The others name several, or speak of the whole
// examination. They can make the term more specific, and they dispute it if none of their alternatives fits it.
func agreedBy(axis irma.Axis, witnesses []Witness) irma.Code {
	var definite []irma.Code
	var others []Witness
	for _, w := range witnesses {
		switch {
		case len(w.on(axis)) == 1 && !w.WholeExam:
			definite = append(definite, w.on(axis)[0])
		case len(w.on(axis)) > 0:
			others = append(others, w)
		}
	}
	value, disputed := agreed(axis, definite)
	code := irma.Unknown.WithAxis(axis, value)
	if disputed {
		return code
	}
	for _, w := range others {
		fitting := slices.DeleteFunc(slices.Clone(w.on(axis)), func(alternative irma.Code) bool {
			return !irma.Compatible(axis, code, alternative)
		})
		// The name of an examination often gives only the first of its views.
		mayOmitTheView := axis == irma.Direction && w.WholeExam && len(definite) > 0
		switch {
		case len(fitting) == 0 && !mayOmitTheView:
			return code.Common(common(w.on(axis)))
		case len(fitting) > 0 && common(fitting).Matches(code):
			code = common(fitting)
		}
	}
	return code
}

// common returns what one or more codes all state.
func common(codes []irma.Code) irma.Code {
	shared := codes[0]
	for _, code := range codes[1:] {
		shared = shared.Common(code)
	}
	return shared
}

// agreedView returns the direction on which the witnesses agree, for an image of the given body part.
func agreedView(witnesses []Witness, anatomy irma.Code) irma.Code {
	if isLimb(anatomy) {
		witnesses = slices.Clone(witnesses)
		dropLateralSides(witnesses)
	}
	return agreedBy(irma.Direction, witnesses)
}

// definedWitnesses returns the witnesses of the attributes that DICOM defines for the body part and the view.
// The descriptions are left out.
func definedWitnesses(h record.Header) []Witness {
	defined := record.Header{
		BodyPartExamined: h.BodyPartExamined,
		AnatomicRegions:  h.AnatomicRegions,
		ViewPosition:     h.ViewPosition,
		ViewCodes:        h.ViewCodes,
	}
	return readWitnesses(vocabulary.Builtin(), defined, h.Laterality)
}
