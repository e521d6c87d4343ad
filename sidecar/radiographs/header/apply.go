package header

import (
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// Apply turns a code found from pixels into the code for the record and the report.
//
// Pixels cannot tell left from right, since an image may be mirrored, nor film from a digital detector.
// So each position that names a side or the medium is set from the header, or becomes a wildcard.
// The header changes nothing else, and a code that states nothing stays that way.
func Apply(pixel irma.Code, h record.Header) irma.Code {
	if pixel.IsUnknown() {
		return irma.Unknown
	}
	code := pixel.WithSide(h.Laterality)

	// Where the pixels stop just short of the side (41*, a hand or a finger), the header's term decides.
	witnesses := definedWitnesses(h)
	named := agreedBy(irma.Anatomy, witnesses)
	lacksOnlyTheSide := code.Axis(irma.Anatomy) == named.WithoutSide().Axis(irma.Anatomy)
	if named.Side() != irma.NoSide && lacksOnlyTheSide {
		code = code.WithAxis(irma.Anatomy, named.Axis(irma.Anatomy))
	}

	view := agreedView(witnesses, code)
	if view != view.WithoutSide() {
		// Many devices write LL for any lateral view, so the side counts only if no description disputes it.
		withDescriptions := readWitnesses(vocabulary.Builtin(), h, irma.NoSide)
		view = view.Common(agreedView(withDescriptions, code))
	}
	code = code.WithViewSide(view)
	return code.WithMedium(Medium(h))
}
