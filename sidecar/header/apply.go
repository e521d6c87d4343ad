package header

import "example.com/akin/features/irma"

// Apply turns a code found from pixels into the code for the record and the report.
//
// Pixels cannot tell left from right, since an image may be mirrored, nor film from a digital detector.
// So each position that names a side or the medium is set from the header, or becomes a wildcard.
// The header changes nothing else, and a code that states nothing stays that way.
func Apply(pixel irma.Code, f Facts) irma.Code {
	if pixel.IsUnknown() {
		return irma.Unknown
	}
	code := pixel.WithSide(f.Laterality)
	// Where the pixels stop just short of the side (41*, a hand or a finger), the header's term decides.
	if named := f.anatomy(); named.Side() != irma.NoSide && code.Axis(irma.Anatomy) == named.WithoutSide().Axis(irma.Anatomy) {
		code = code.WithAxis(irma.Anatomy, named.Axis(irma.Anatomy))
	}
	return code.WithViewSide(f.view(code)).WithMedium(f.Medium())
}
