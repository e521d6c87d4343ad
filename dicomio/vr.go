package dicomio

import (
	"github.com/suyashkumar/dicom/pkg/tag"
)

// valueKind is how the values of a value representation are held in memory.
type valueKind uint8

const (
	kindInvalid  valueKind = iota
	kindCode               // strings in ASCII
	kindText               // strings in the Specific Character Set
	kindUnsigned           // ints
	kindSigned             // ints
	kindFloat              // float64s
	kindBytes              // bytes, always little endian
	kindSequence
)

// representation describes a value representation (PS3.5 table 6.2-1).
type representation struct {
	name   string
	kind   valueKind
	size   int  // bytes in one binary value
	long   bool // explicit VR gives it a 32-bit length
	single bool // a backslash is text, not a delimiter
}

// representations holds each value representation under the two letters of its name.
var representations = func() (byLetters [26][26]representation) {
	for _, vr := range []representation{
		{name: "AE", kind: kindCode},
		{name: "AS", kind: kindCode},
		{name: "CS", kind: kindCode},
		{name: "DA", kind: kindCode},
		{name: "DS", kind: kindCode},
		{name: "DT", kind: kindCode},
		{name: "IS", kind: kindCode},
		{name: "TM", kind: kindCode},
		{name: "UI", kind: kindCode},
		{name: "UR", kind: kindCode, long: true, single: true},

		{name: "LO", kind: kindText},
		{name: "PN", kind: kindText},
		{name: "SH", kind: kindText},
		{name: "UC", kind: kindText, long: true},
		{name: "LT", kind: kindText, single: true},
		{name: "ST", kind: kindText, single: true},
		{name: "UT", kind: kindText, long: true, single: true},

		{name: "US", kind: kindUnsigned, size: 2},
		{name: "AT", kind: kindUnsigned, size: 2},
		{name: "UL", kind: kindUnsigned, size: 4},
		{name: "UV", kind: kindUnsigned, size: 8, long: true},
		{name: "SS", kind: kindSigned, size: 2},
		{name: "SL", kind: kindSigned, size: 4},
		{name: "SV", kind: kindSigned, size: 8, long: true},
		{name: "FL", kind: kindFloat, size: 4},
		{name: "FD", kind: kindFloat, size: 8},

		{name: "OB", kind: kindBytes, size: 1, long: true},
		{name: "UN", kind: kindBytes, size: 1, long: true},
		{name: "OW", kind: kindBytes, size: 2, long: true},
		{name: "OL", kind: kindBytes, size: 4, long: true},
		{name: "OF", kind: kindBytes, size: 4, long: true},
		{name: "OV", kind: kindBytes, size: 8, long: true},
		{name: "OD", kind: kindBytes, size: 8, long: true},

		{name: "SQ", kind: kindSequence, long: true},
	} {
		byLetters[vr.name[0]-'A'][vr.name[1]-'A'] = vr
	}
	return byLetters
}()

// vrNamed returns the zero representation for a name that the standard does not define.
func vrNamed[T string | []byte](name T) representation {
	if len(name) != 2 || name[0]-'A' >= 26 || name[1]-'A' >= 26 {
		return representation{}
	}
	return representations[name[0]-'A'][name[1]-'A']
}

// dictionaryVRs lists the representations that an attribute may have: UN for an unknown one.
func dictionaryVRs(t tag.Tag) []string {
	if tag.IsPrivate(t.Group) {
		if t.Element >= 0x10 && t.Element <= 0xFF {
			return []string{"LO"} // a private creator, PS3.5 7.8.1
		}
		return []string{"UN"}
	}
	info, err := tag.Find(t)
	if err != nil || vrNamed(info.VRs[0]).kind == kindInvalid {
		return []string{"UN"}
	}
	return info.VRs
}
