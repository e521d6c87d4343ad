package witness

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// addDetails adds all that is finer than the subject: AP or PA, a finger or a hand, the technique and the biosystem.
func (v *Verdict) addDetails(testimony Testimony, pixels Pixels) {
	// The pixels' details are of the body part that they see, and say nothing about another.
	pixelsSeeThePart := fits(pixels.Code.Stated(irma.Anatomy), v.Code.Stated(irma.Anatomy))
	if !pixelsSeeThePart {
		pixels.Code = irma.Unknown
	}
	for _, axis := range subjectAxes {
		term := v.Code.Stated(axis)
		if slices.Contains(terms(axis), term) {
			v.extend(axis, headerDetail(testimony, axis, term), pixels)
		}
	}
	v.extend(irma.Technique, "", pixels)
	v.extend(irma.Biosystem, "", pixels)
	for _, axis := range irma.Axes {
		v.obey(axis, testimony.Person.Stated(axis))
	}
	v.implyBiosystem()
}

// headerDetail returns the most that the statements about the image agree on within a term. That is at least the term.
func headerDetail(testimony Testimony, axis irma.Axis, term string) string {
	var values []string
	for _, s := range testimony.Statements {
		if s.Kind != Examination && len(s.on(axis)) == 1 {
			values = append(values, s.on(axis)[0].Stated(axis))
		}
	}
	detail := term
	for {
		var digits []byte
		for _, value := range values {
			if len(value) > len(detail) && strings.HasPrefix(value, detail) {
				digits = append(digits, value[len(detail)])
			}
		}
		// A 0 gives way to any other digit, since it only means "not specified further".
		if len(digits) > 0 && slices.Max(digits) != '0' {
			digits = slices.DeleteFunc(digits, func(digit byte) bool { return digit == '0' })
		}
		if len(digits) == 0 || slices.Min(digits) != slices.Max(digits) {
			return detail
		}
		detail += string(digits[0])
	}
}

// extend states the further positions of an axis on which the header or the pixels speak.
func (v *Verdict) extend(axis irma.Axis, byHeader string, pixels Pixels) {
	byPixels := pixels.Code.Stated(axis)
	ofTerm := 1.0
	if stated := v.Positions[axis]; len(stated) > 0 {
		ofTerm = stated[len(stated)-1]
	}
	probability := ofTerm
	for range axis.Len() - len(v.Positions[axis]) {
		prefix := v.Code.Stated(axis)
		digit, ofDigit := nextDigit(after(prefix, byHeader), after(prefix, byPixels), pixels.Axes[axis])
		if after(prefix, byHeader) != 0 {
			// The pixels' confidence is that of the whole axis, but the header's holds only if the term is right.
			ofDigit *= ofTerm
		}
		probability = min(probability, ofDigit)
		if probability <= likelierThanNot {
			return
		}
		v.state(axis, digit, probability)
	}
}

// after returns the digit with which a value continues a prefix, or 0 if it does not.
func after(prefix, value string) byte {
	if len(value) > len(prefix) && strings.HasPrefix(value, prefix) {
		return value[len(prefix)]
	}
	return 0
}

// nextDigit chooses between the header's digit and the pixels', either of which may be missing.
func nextDigit(byHeader, byPixels byte, pixelConfidence float64) (digit byte, probability float64) {
	// This is how often a header that has the right subject is taken to have the right detail.
	const headerConfidence = 0.97
	// An unsure answer is no evidence against its own digit.
	supported := max(pixelConfidence, likelierThanNot)
	switch {
	case byHeader == 0 && byPixels == 0:
		return 0, 0
	case byHeader == 0, byHeader == '0' && byPixels > '0':
		// A 0 only means "not specified further", so it gives way to another digit.
		return byPixels, pixelConfidence
	case byPixels == 0, byPixels == '0' && byHeader > '0':
		return byHeader, headerConfidence
	case byHeader == byPixels:
		both := headerConfidence * supported
		neither := (1 - headerConfidence) * (1 - supported)
		return byHeader, both / (both + neither)
	}
	forHeader := headerConfidence * (1 - supported)
	forPixels := (1 - headerConfidence) * supported
	if forPixels > forHeader {
		return byPixels, forPixels / (forHeader + forPixels)
	}
	return byHeader, forHeader / (forHeader + forPixels)
}

// obey makes an axis start with a person's value. Further positions stay only if they continue that value.
func (v *Verdict) obey(axis irma.Axis, value string) {
	if !strings.HasPrefix(v.Code.Stated(axis), value) {
		v.Code = v.Code.WithAxis(axis, value)
		v.Positions[axis] = make([]float64, len(value))
	}
	for position := range len(value) {
		v.Positions[axis][position] = 1
	}
	if axis == irma.Anatomy && value != "" {
		v.PartConfidence = 1
	}
}

// impliedBiosystems has the biosystem that a plain radiograph of some anatomy is taken for. The abdomen has none.
var impliedBiosystems = []struct{ anatomy, biosystem string }{
	{anatomy: "2", biosystem: musculoskeletal},
	{anatomy: "3", biosystem: musculoskeletal},
	{anatomy: "4", biosystem: musculoskeletal},
	{anatomy: "50", biosystem: unspecified},
	{anatomy: "51", biosystem: musculoskeletal},
	{anatomy: "6", biosystem: mammaryGland},
	{anatomy: "8", biosystem: musculoskeletal},
	{anatomy: "9", biosystem: musculoskeletal},
}

const (
	unspecified     = "000"
	musculoskeletal = "700"
	mammaryGland    = "625"
)

// implyBiosystem fills in the biosystem from the anatomy, unless a witness has named another.
func (v *Verdict) implyBiosystem() {
	for _, implied := range impliedBiosystems {
		applies := strings.HasPrefix(v.Code.Stated(irma.Anatomy), implied.anatomy)
		if !applies || !strings.HasPrefix(implied.biosystem, v.Code.Stated(irma.Biosystem)) {
			continue
		}
		probabilities := slices.Repeat([]float64{v.Positions[irma.Anatomy][len(implied.anatomy)-1]}, irma.Biosystem.Len())
		for position, named := range v.Positions[irma.Biosystem] {
			probabilities[position] = max(probabilities[position], named)
		}
		v.Code = v.Code.WithAxis(irma.Biosystem, implied.biosystem)
		v.Positions[irma.Biosystem] = probabilities
	}
}
