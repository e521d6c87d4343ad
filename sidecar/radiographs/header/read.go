package header

import (
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// These limit what is kept of a value and of a sequence, so that one object cannot swell the catalogue.
// They are far above what the standard allows.
const (
	maxTextBytes = 256
	maxItems     = 8
)

// Read collects the attributes of an image that bear on its IRMA code. What is absent or malformed stays empty.
func Read(ds dicomio.Dataset) record.Header {
	sides := statedSides(ds)
	return record.Header{
		SOPClassUID:       text(ds, tag.SOPClassUID),
		Modality:          text(ds, tag.Modality),
		ConversionType:    text(ds, tag.ConversionType),
		DetectorType:      text(ds, tag.DetectorType),
		BodyPartExamined:  text(ds, tag.BodyPartExamined),
		ViewPosition:      text(ds, tag.ViewPosition),
		AnatomicRegions:   concepts(ds, tag.AnatomicRegionSequence),
		ViewCodes:         concepts(ds, tag.ViewCodeSequence),
		Laterality:        onlySide(sides),
		BothSides:         namesBoth(sides),
		SeriesDescription: text(ds, tag.SeriesDescription),
		StudyDescription:  text(ds, tag.StudyDescription),
		ProtocolName:      text(ds, tag.ProtocolName),

		ProcessingDescription:   text(ds, tag.AcquisitionDeviceProcessingDescription),
		PerformedProcedure:      text(ds, tag.PerformedProcedureStepDescription),
		RequestedProcedure:      requestedProcedure(ds),
		ProtocolCodes:           concepts(ds, tag.PerformedProtocolCodeSequence),
		ProcedureCodes:          concepts(ds, tag.ProcedureCodeSequence),
		RequestedProcedureCodes: requestedProcedureCodes(ds),
		StationName:             text(ds, tag.StationName),
	}
}

// requests returns the places where a device may describe what was requested: the data set itself, and each item of
// its RequestAttributesSequence.
func requests(ds dicomio.Dataset) []dicomio.Dataset {
	items := ds.Items(tag.RequestAttributesSequence)
	return append([]dicomio.Dataset{ds}, items[:min(len(items), maxItems)]...)
}

func requestedProcedure(ds dicomio.Dataset) string {
	var all []string
	for _, request := range requests(ds) {
		description := text(request, tag.RequestedProcedureDescription)
		if description != "" {
			all = appendNew(all, description)
		}
	}
	return strings.Join(all, "; ")
}

func requestedProcedureCodes(ds dicomio.Dataset) []irma.Concept {
	var all []irma.Concept
	for _, request := range requests(ds) {
		all = appendNew(all, concepts(request, tag.RequestedProcedureCodeSequence)...)
	}
	return all[:min(len(all), maxItems)]
}

// text returns an attribute's value. It rejoins one that a backslash has split, as in the description `HAND PA\OBL`.
func text(ds dicomio.Dataset, t tag.Tag) string {
	value := strings.Join(ds.Texts(t), `\`)
	value = value[:min(len(value), maxTextBytes)]
	// The cut may have split a character.
	value = strings.ToValidUTF8(value, "")
	// A copy does not keep the longer original in memory.
	return strings.Clone(value)
}

// concepts returns the codes in a code sequence.
func concepts(ds dicomio.Dataset, sequence tag.Tag) []irma.Concept {
	var list []irma.Concept
	items := ds.Items(sequence)
	for _, item := range items[:min(len(items), maxItems)] {
		list = append(list, irma.Concept{
			Value:   text(item, tag.CodeValue),
			Scheme:  text(item, tag.CodingSchemeDesignator),
			Meaning: text(item, tag.CodeMeaning),
		})
	}
	return list
}

// statedSides returns each side that the attributes for laterality and BodyPartExamined name.
// A value that names no side, such as U for "unpaired", is listed as irma.NoSide.
func statedSides(ds dicomio.Dataset) []irma.Side {
	sides := sidesOfBodyPart(text(ds, tag.BodyPartExamined))
	for _, t := range []tag.Tag{tag.ImageLaterality, tag.Laterality} {
		sides = append(sides, sidesOfLaterality(text(ds, t))...)
	}
	for _, region := range ds.Items(tag.AnatomicRegionSequence) {
		for _, modifier := range concepts(region, tag.AnatomicRegionModifierSequence) {
			sides = append(sides, sidesOfModifier(modifier)...)
		}
	}
	return sides
}

var bothSides = []irma.Side{irma.Left, irma.Right}

// sidesOfLaterality returns the sides that a value of ImageLaterality or Laterality names.
func sidesOfLaterality(value string) []irma.Side {
	// This is DICOM's term for both sides (PS3.3 C.8.11.2).
	const both = "B"
	switch strings.ToUpper(value) {
	case "":
		return nil
	case both:
		return bothSides
	}
	sides := vocabulary.Builtin().Read(value).Sides()
	if len(sides) == 0 {
		return []irma.Side{irma.NoSide}
	}
	return sides
}

// sidesOfModifier returns the sides that an item of AnatomicRegionModifierSequence names.
func sidesOfModifier(modifier irma.Concept) []irma.Side {
	side, isLaterality := irma.SideOf(modifier)
	switch {
	case !isLaterality:
		return nil
	case side == irma.NoSide:
		return bothSides
	}
	return []irma.Side{side}
}

// sidesOfBodyPart returns the sides that a value of BodyPartExamined names, as "KNEE LT" does.
func sidesOfBodyPart(value string) []irma.Side {
	reading := vocabulary.Builtin().Read(value)
	// In a value that is not understood, an L or an R need not be a side.
	if len(reading.Anatomy(irma.NoSide)) == 0 {
		return nil
	}
	return reading.Sides()
}

// onlySide returns the side that all in a list name, or irma.NoSide.
func onlySide(sides []irma.Side) irma.Side {
	sides = slices.Compact(slices.Clone(sides))
	if len(sides) != 1 {
		return irma.NoSide
	}
	return sides[0]
}

// namesBoth tells whether a list has the left side and the right one.
func namesBoth(sides []irma.Side) bool {
	return slices.Contains(sides, irma.Left) && slices.Contains(sides, irma.Right)
}
