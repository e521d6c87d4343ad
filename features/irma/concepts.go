package irma

import "strings"

// Concept is a coded term, as a DICOM code sequence holds one.
type Concept struct {
	Value   string `json:"value"`
	Scheme  string `json:"scheme"`
	Meaning string `json:"meaning"`
}

// A link ties an IRMA term to the names that DICOM has for it.
type link struct {
	value       string // The IRMA term.
	definedTerm string // The value of BodyPartExamined or ViewPosition, if there is one.
	sct         string // The SNOMED CT identifier.
	srt         string // The SNOMED RT identifier, which older devices send.
	meaning     string
}

func (l link) concept() Concept { return Concept{Value: l.sct, Scheme: "SCT", Meaning: l.meaning} }

// links is one axis of the crosswalk to DICOM.
type links struct {
	axis Axis
	// equal holds the links that apply in both directions.
	equal []link
	// implied holds those that apply only from DICOM to IRMA. In that direction they are tried first.
	implied []link
}

// nearest returns the most specific of the wanted links whose term is the code's own or an ancestor of it.
func (ls links) nearest(c Code, wanted func(link) bool) (link, bool) {
	value := c.Stated(ls.axis)
	if ls.axis == Anatomy {
		value = onEitherSide(value)
	}
	var best link
	depth := 0
	for _, l := range ls.equal {
		prefix := strings.TrimRight(l.value, "0")
		if len(prefix) > depth && within(value, prefix) && wanted(l) {
			best = l
			depth = len(prefix)
		}
	}
	return best, depth > 0
}

// concept returns the nearest SNOMED CT concept for a code.
func (ls links) concept(c Code) (Concept, bool) {
	l, ok := ls.nearest(c, func(l link) bool { return l.sct != "" })
	if !ok {
		return Concept{}, false
	}
	return l.concept(), true
}

// definedTerm returns the nearest DICOM defined term for a code, or "" if there is none.
func (ls links) definedTerm(c Code) string {
	l, _ := ls.nearest(c, func(l link) bool { return l.definedTerm != "" })
	return l.definedTerm
}

// code returns the code that a DICOM name implies, or Unknown. The name is a defined term if scheme is empty, and
// otherwise an identifier in that coding scheme.
func (ls links) code(scheme, name string) Code {
	for _, table := range [][]link{ls.implied, ls.equal} {
		for _, l := range table {
			if l.isNamed(scheme, name) {
				return Unknown.WithAxis(ls.axis, l.value)
			}
		}
	}
	return Unknown
}

// isNamed reports whether the link has this name in a coding scheme. An empty name matches no link.
func (l link) isNamed(scheme, name string) bool {
	return name != "" && name == l.name(scheme)
}

// name returns the link's identifier in a coding scheme, or its defined term if scheme is empty.
func (l link) name(scheme string) string {
	switch scheme {
	case "":
		return l.definedTerm
	case "SCT":
		return l.sct
	case "SRT", "SNM3", "99SDM": // PS3.16 section 8.1: three designators for the same identifiers.
		return l.srt
	}
	return ""
}

// Site returns the SNOMED CT body structure for the code's anatomy, or for its nearest ancestor that has one.
// It never names a side; see Code.Side.
func Site(c Code) (Concept, bool) { return sites.concept(c) }

// View returns the SNOMED CT view for the code's direction, or for its nearest ancestor that has one.
func View(c Code) (Concept, bool) { return views.concept(c.toBeNamed()) }

// BodyPart returns the value of BodyPartExamined for the code's anatomy, or "" if there is none.
func BodyPart(c Code) string { return sites.definedTerm(c) }

// ViewPosition returns the value of ViewPosition for the code's direction, or "" if there is none.
func ViewPosition(c Code) string { return views.definedTerm(c.toBeNamed()) }

// FromBodyPart returns the anatomy that a defined term of BodyPartExamined implies on a side, or Unknown.
func FromBodyPart(term string, s Side) Code { return FromSite(Concept{Value: term}, s) }

// FromSite returns the anatomy that a SNOMED CT or SNOMED RT body structure implies on a side, or Unknown.
func FromSite(c Concept, s Side) Code { return sites.code(c.Scheme, c.Value).WithSide(s) }

// FromViewPosition returns the direction that a value of ViewPosition implies, or Unknown.
func FromViewPosition(term string) Code { return FromView(Concept{Value: term}) }

// FromView returns the direction that a SNOMED CT or SNOMED RT view implies, or Unknown.
func FromView(c Concept) Code { return views.code(c.Scheme, c.Value) }

// Concept returns the SNOMED CT qualifier for a side (PS3.16 CID 247), or false for NoSide.
func (s Side) Concept() (Concept, bool) {
	l, ok := sideLinks[s]
	if !ok {
		return Concept{}, false
	}
	return l.concept(), true
}

// SideOf returns the side that a SNOMED CT or SNOMED RT qualifier names.
// For "bilateral" it returns NoSide and true; for a concept that is no laterality, false.
func SideOf(c Concept) (Side, bool) {
	for s, l := range sideLinks {
		if l.isNamed(c.Scheme, c.Value) {
			return s, true
		}
	}
	return NoSide, bilateral.isNamed(c.Scheme, c.Value)
}
