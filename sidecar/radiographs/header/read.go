package header

import (
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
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
	return record.Header{
		SOPClassUID:       text(ds, tag.SOPClassUID),
		Modality:          text(ds, tag.Modality),
		ConversionType:    text(ds, tag.ConversionType),
		DetectorType:      text(ds, tag.DetectorType),
		BodyPartExamined:  text(ds, tag.BodyPartExamined),
		ViewPosition:      text(ds, tag.ViewPosition),
		AnatomicRegions:   concepts(ds, tag.AnatomicRegionSequence),
		ViewCodes:         concepts(ds, tag.ViewCodeSequence),
		Laterality:        laterality(ds),
		SeriesDescription: text(ds, tag.SeriesDescription),
		StudyDescription:  text(ds, tag.StudyDescription),
		ProtocolName:      text(ds, tag.ProtocolName),
	}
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

// laterality returns the side on which all attributes agree. "Both" and "unpaired" agree with neither side.
func laterality(ds dicomio.Dataset) irma.Side {
	var sides []irma.Side
	for _, t := range []tag.Tag{tag.ImageLaterality, tag.Laterality} {
		for _, word := range words(text(ds, t)) {
			sides = append(sides, sideWords[word])
		}
	}
	for _, region := range ds.Items(tag.AnatomicRegionSequence) {
		for _, modifier := range concepts(region, tag.AnatomicRegionModifierSequence) {
			if side, ok := irma.SideOf(modifier); ok {
				sides = append(sides, side)
			}
		}
	}
	_, sidesOfBodyPart := bodyPartTerm(text(ds, tag.BodyPartExamined))
	sides = append(sides, sidesOfBodyPart...)

	sides = slices.Compact(sides)
	if len(sides) != 1 {
		return irma.NoSide
	}
	return sides[0]
}
