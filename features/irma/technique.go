package irma

import "strings"

// Medium says what caught the X-rays.
type Medium string

// The media.
const (
	UnknownMedium Medium = ""
	Digital       Medium = "digital"
	Analog        Medium = "analog"
)

// WithMedium returns the code with the third technique position set to the medium. The fourth keeps its
// meaning, which may take another digit (112d becomes 111e), or becomes a wildcard.
// With UnknownMedium both become wildcards. So they do for X-ray images other than plain radiographs.
func (c Code) WithMedium(m Medium) Code {
	value := c.Stated(Technique)
	branch := map[Medium]string{Digital: digitalRadiograph, Analog: analogRadiograph}[m]
	switch {
	case value != "" && value[0] != plainRadiograph[0]:
		return c.WithAxis(Technique, value) // Not an X-ray image: the position means something else.
	case branch == "" || !mayBePlain(value):
		return c.WithAxis(Technique, value[:min(len(value), len(plainRadiograph))])
	case value == digitalRadiograph+"0" || value == analogRadiograph+"0":
		return c.WithAxis(Technique, branch+"0")
	}
	for _, e := range exposures {
		if value == digitalRadiograph+e.digital || (e.analog != "" && value == analogRadiograph+e.analog) {
			if m == Digital {
				return c.WithAxis(Technique, branch+e.digital)
			}
			return c.WithAxis(Technique, branch+e.analog)
		}
	}
	return c.WithAxis(Technique, branch)
}

// mayBePlain reports whether a technique is, or leaves room for, a digital or analog plain radiograph.
func mayBePlain(value string) bool {
	return nested(value, digitalRadiograph) || nested(value, analogRadiograph)
}

// nested reports whether one term is the other, or lies below it. Closing zeros say nothing.
func nested(x, y string) bool {
	x, y = strings.TrimRight(x, "0"), strings.TrimRight(y, "0")
	return strings.HasPrefix(x, y) || strings.HasPrefix(y, x)
}
