package header

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// claim is what one attribute says about one axis.
type claim struct {
	attribute string // The keyword.
	value     string // As the device wrote it.
	code      irma.Code
}

// anatomyClaims reads the attributes that name a body part. A code that the crosswalk lacks counts by its meaning.
func (f Facts) anatomyClaims() []claim {
	claims := []claim{{"BodyPartExamined", f.BodyPartExamined, fromBodyPart(f.BodyPartExamined, f.Laterality)}}
	for _, region := range f.AnatomicRegions {
		code := irma.FromSite(region, f.Laterality)
		if code.IsUnknown() {
			code = fromBodyPart(region.Meaning, f.Laterality)
		}
		claims = append(claims, claim{"AnatomicRegionSequence", region.Meaning, code})
	}
	return claims
}

// viewClaims reads the attributes that name a view, for an image of the given body part.
func (f Facts) viewClaims(anatomy irma.Code) []claim {
	claims := []claim{{"ViewPosition", f.ViewPosition, fromViewPosition(f.ViewPosition)}}
	for _, view := range f.ViewCodes {
		code := irma.FromView(view)
		if code.IsUnknown() {
			code = fromViewPosition(view.Meaning)
		}
		claims = append(claims, claim{"ViewCodeSequence", view.Meaning, code})
	}
	for i, c := range claims {
		// DICOM has no defined term for the lateral view of a limb, so devices write LL or RL.
		if isLimb(anatomy) && c.code.Matches(lateral) {
			claims[i].code = c.code.WithoutSide()
		}
	}
	return claims
}

var (
	frontal   = irma.FromViewPosition("FRONTAL")
	lateral   = irma.FromViewPosition("LATERAL")
	upperLimb = irma.FromBodyPart("UPPERLIMB", irma.NoSide)
	lowerLimb = irma.FromBodyPart("LOWERLIMB", irma.NoSide)
)

func isLimb(c irma.Code) bool { return c.Matches(upperLimb) || c.Matches(lowerLimb) }

// agreed returns the most specific value of an axis that no claim disputes, and whether a dispute cut it short.
// A 0 gives way to any other digit, since it only means "not specified further".
func agreed(a irma.Axis, claims []claim) (value string, disputed bool) {
	for i := range a.Len() {
		var next []byte
		for _, c := range claims {
			if stated := c.code.Stated(a); len(stated) > i && strings.HasPrefix(stated, value) {
				next = append(next, stated[i])
			}
		}
		slices.Sort(next)
		if next = slices.Compact(next); len(next) > 1 && next[0] == '0' {
			next = next[1:]
		}
		if len(next) != 1 {
			return value, len(next) > 1
		}
		value += string(next)
	}
	return value, false
}

// anatomy returns the body part on which the attributes agree.
func (f Facts) anatomy() irma.Code {
	value, _ := agreed(irma.Anatomy, f.anatomyClaims())
	return irma.Unknown.WithAxis(irma.Anatomy, value)
}

// view returns the direction on which the attributes agree, for an image of the given body part.
func (f Facts) view(anatomy irma.Code) irma.Code {
	value, _ := agreed(irma.Direction, f.viewClaims(anatomy))
	return irma.Unknown.WithAxis(irma.Direction, value)
}
