package header

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// claim is what one attribute, or one of the site's rules, says about an image.
type claim struct {
	// attribute is the DICOM keyword.
	attribute string
	// value is spelt as the device wrote it.
	value string
	code  irma.Code
}

var (
	frontal   = irma.FromViewPosition("FRONTAL")
	lateral   = irma.FromViewPosition("LATERAL")
	upperLimb = irma.FromBodyPart("UPPERLIMB", irma.NoSide)
	lowerLimb = irma.FromBodyPart("LOWERLIMB", irma.NoSide)
)

func isLimb(c irma.Code) bool { return c.Matches(upperLimb) || c.Matches(lowerLimb) }

// anatomyClaims reads the attributes that name a body part. A code that the crosswalk lacks counts by its meaning.
func anatomyClaims(h record.Header) []claim {
	claims := []claim{{
		attribute: "BodyPartExamined",
		value:     h.BodyPartExamined,
		code:      fromBodyPart(h.BodyPartExamined, h.Laterality),
	}}
	for _, region := range h.AnatomicRegions {
		code := irma.FromSite(region, h.Laterality)
		if code.IsUnknown() {
			code = fromBodyPart(region.Meaning, h.Laterality)
		}
		claims = append(claims, claim{attribute: "AnatomicRegionSequence", value: region.Meaning, code: code})
	}
	return claims
}

// viewClaims reads the attributes that name a view, for an image of the given body part.
func viewClaims(h record.Header, anatomy irma.Code) []claim {
	claims := []claim{{attribute: "ViewPosition", value: h.ViewPosition, code: fromViewPosition(h.ViewPosition)}}
	for _, view := range h.ViewCodes {
		code := irma.FromView(view)
		if code.IsUnknown() {
			code = fromViewPosition(view.Meaning)
		}
		claims = append(claims, claim{attribute: "ViewCodeSequence", value: view.Meaning, code: code})
	}
	for i, c := range claims {
		// DICOM has no defined term for the lateral view of a limb, so devices write LL or RL.
		if isLimb(anatomy) && c.code.Matches(lateral) {
			claims[i].code = c.code.WithoutSide()
		}
	}
	return claims
}

// agreed returns the most specific value of an axis that no claim disputes, and whether a dispute cut it short.
func agreed(axis irma.Axis, claims []claim) (value string, disputed bool) {
	for range axis.Len() {
		digits := nextDigits(axis, claims, value)
		if len(digits) != 1 {
			return value, len(digits) > 1
		}
		value += string(digits)
	}
	return value, false
}

// nextDigits returns the different digits with which the claims continue a prefix of an axis.
// A 0 gives way to any other digit, since it only means "not specified further".
func nextDigits(axis irma.Axis, claims []claim, prefix string) []byte {
	var digits []byte
	for _, c := range claims {
		stated := c.code.Stated(axis)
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

// agreedAnatomy returns the body part on which the attributes agree.
func agreedAnatomy(h record.Header) irma.Code {
	value, _ := agreed(irma.Anatomy, anatomyClaims(h))
	return irma.Unknown.WithAxis(irma.Anatomy, value)
}

// agreedView returns the direction on which the attributes agree, for an image of the given body part.
func agreedView(h record.Header, anatomy irma.Code) irma.Code {
	value, _ := agreed(irma.Direction, viewClaims(h, anatomy))
	return irma.Unknown.WithAxis(irma.Direction, value)
}
