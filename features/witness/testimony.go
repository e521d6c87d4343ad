package witness

import "example.com/akin/features/irma"

// Testimony is all that is said about an image, apart from its pixels.
type Testimony struct {
	// Station names the device, whose headers may be better or worse than those of the others.
	Station    string
	Statements []Statement
	// Person is a person's code, which may be partial or state nothing. What it states is taken as true.
	Person irma.Code
}

// Statement is what one attribute of the header says.
type Statement struct {
	Attribute string
	Kind      Kind
	// Parts and Views are the alternatives that its known words name on the anatomy and on the direction.
	Parts, Views []irma.Code
	// Phrase is its text if that has unknown words, whose meaning is then learnt. Otherwise it is empty.
	Phrase string
}

// Kind is a sort of attribute. It sets how far one is trusted until the site's images tell more.
type Kind int

const (
	// Field is an attribute that is defined for the body part or the view, and that devices often fill by default.
	Field Kind = iota
	// Description is a text about this image.
	Description
	// Examination is a text or a code about the whole examination, which may have other images too.
	Examination
)

// on returns the alternatives that the statement names on the anatomy or the direction.
func (s Statement) on(axis irma.Axis) []irma.Code {
	if axis == irma.Anatomy {
		return s.Parts
	}
	return s.Views
}

// names reports whether the statement's known words narrow an axis down.
func (s Statement) names(axis irma.Axis) bool { return allowed(axis, s.on(axis)...) != nil }

// supports reports whether the statement names a term of an axis, alone or among others.
func (s Statement) supports(axis irma.Axis, term int) bool {
	marks := allowed(axis, s.on(axis)...)
	return marks != nil && marks[term] > 0
}

// personNames reports whether a person has narrowed an axis down.
func (t Testimony) personNames(axis irma.Axis) bool { return allowed(axis, t.Person) != nil }

// allowedByPerson returns 1 for each subject that the person's code allows, and 0 for the others.
func (t Testimony) allowedByPerson() Weights {
	return combine(allowed(irma.Anatomy, t.Person), allowed(irma.Direction, t.Person))
}
