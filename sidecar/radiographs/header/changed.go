package header

import (
	"cmp"
	"reflect"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Changed tells whether a header that was read again says something else about the image than the stored one.
// The stored one may come from a version of Akin that kept fewer attributes and knew fewer words. What that version
// missed is no change. Nor is another StationName, which says nothing about the image.
func Changed(stored, read record.Header) bool {
	stored.StationName = read.StationName

	stored.BothSides = stored.BothSides || read.BothSides
	stored.ProcessingDescription = cmp.Or(stored.ProcessingDescription, read.ProcessingDescription)
	stored.PerformedProcedure = cmp.Or(stored.PerformedProcedure, read.PerformedProcedure)
	stored.RequestedProcedure = cmp.Or(stored.RequestedProcedure, read.RequestedProcedure)
	stored.ProtocolCodes = storedOr(stored.ProtocolCodes, read.ProtocolCodes)
	stored.ProcedureCodes = storedOr(stored.ProcedureCodes, read.ProcedureCodes)
	stored.RequestedProcedureCodes = storedOr(stored.RequestedProcedureCodes, read.RequestedProcedureCodes)

	// The side may differ only because the words in BodyPartExamined are understood, as in "KNIE LINKS".
	sides := sidesOfBodyPart(stored.BodyPartExamined)
	if stored.Laterality != irma.NoSide {
		sides = append(sides, stored.Laterality)
	}
	if onlySide(sides) == read.Laterality {
		stored.Laterality = read.Laterality
	}
	return !reflect.DeepEqual(stored, read)
}

// storedOr returns the stored codes, or those that were read if none are stored.
func storedOr(stored, read []irma.Concept) []irma.Concept {
	if len(stored) == 0 {
		return read
	}
	return stored
}
