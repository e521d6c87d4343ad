package irma

import "strings"

// Medium says whether a radiograph was taken with a digital detector or on film.
type Medium string

// The media.
const (
	UnknownMedium Medium = ""
	Digital       Medium = "digital"
	Analog        Medium = "analog"
)

// WithMedium returns the code with the third technique position set to the medium. The fourth keeps its
// meaning, which may take another digit (112d becomes 111e), or becomes a wildcard.
// Both become wildcards with UnknownMedium, and for X-ray images other than plain radiographs.
func (c Code) WithMedium(m Medium) Code {
	value := c.Stated(Technique)
	if value != "" && !within(value, xRayImage) {
		// For other images the position means something else.
		return c.WithAxis(Technique, value)
	}
	branch := m.branch()
	if branch == "" || !mayBePlain(value) {
		beforeMedium := value[:min(len(value), len(plainRadiograph))]
		return c.WithAxis(Technique, beforeMedium)
	}
	return c.WithAxis(Technique, branch+m.exposureDigit(value))
}

// branch returns the technique of a plain radiograph on the medium, or "" if the medium is not known.
func (m Medium) branch() string {
	switch m {
	case Digital:
		return digitalRadiograph
	case Analog:
		return analogRadiograph
	}
	return ""
}

// exposureDigit returns the fourth position that means on this medium what that of a technique means on its own.
// It returns "" if there is none.
func (m Medium) exposureDigit(technique string) string {
	if technique == digitalRadiograph+"0" || technique == analogRadiograph+"0" {
		return "0"
	}
	for _, e := range exposures {
		isDigital := technique == digitalRadiograph+e.digital
		isAnalog := e.analog != "" && technique == analogRadiograph+e.analog
		if !isDigital && !isAnalog {
			continue
		}
		if m == Digital {
			return e.digital
		}
		return e.analog
	}
	return ""
}

// mayBePlain reports whether a technique is, or leaves room for, a digital or analog plain radiograph.
func mayBePlain(value string) bool {
	return nested(value, digitalRadiograph) || nested(value, analogRadiograph)
}

// nested reports whether one term is the other, or lies below it. Trailing zeros specify nothing, and are ignored.
func nested(x, y string) bool {
	x, y = strings.TrimRight(x, "0"), strings.TrimRight(y, "0")
	return strings.HasPrefix(x, y) || strings.HasPrefix(y, x)
}
