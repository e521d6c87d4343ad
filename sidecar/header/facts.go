// Package header reads what a radiograph's DICOM header says about it, in IRMA's terms.
//
// The header has three uses. Apply lets it settle what pixels must not: the side, and digital or film.
// A Labeller makes training labels of it. Contradictions finds where it disagrees with the pixels.
package header

import (
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
)

// Facts are the attributes that bear on the IRMA code. All but Laterality are kept as the device wrote them,
// so that stored facts gain from new rules and spellings.
type Facts struct {
	SOPClassUID    string `json:"sop_class_uid,omitempty"`
	Modality       string `json:"modality,omitempty"`
	ConversionType string `json:"conversion_type,omitempty"`
	DetectorType   string `json:"detector_type,omitempty"`

	BodyPartExamined string         `json:"body_part_examined,omitempty"`
	ViewPosition     string         `json:"view_position,omitempty"`
	AnatomicRegions  []irma.Concept `json:"anatomic_regions,omitempty"`
	ViewCodes        []irma.Concept `json:"view_codes,omitempty"`
	// Laterality is set only if every attribute that speaks of a side names the same one.
	Laterality irma.Side `json:"laterality,omitempty"`

	SeriesDescription string `json:"series_description,omitempty"`
	StudyDescription  string `json:"study_description,omitempty"`
	ProtocolName      string `json:"protocol_name,omitempty"`
}

// What Facts keep of a header, far above what the standard allows: an object cannot swell the catalogue.
const (
	maxTextBytes = 256
	maxItems     = 8
)

// Read collects the facts of an image. What is absent or malformed stays empty.
func Read(ds dicomio.Dataset) Facts {
	return Facts{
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

// text rejoins a value that a backslash has split, as in the description `HAND PA\OBL`.
func text(ds dicomio.Dataset, t tag.Tag) string {
	s := strings.Join(ds.Texts(t), `\`)
	return strings.Clone(strings.ToValidUTF8(s[:min(len(s), maxTextBytes)], ""))
}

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

// laterality returns the side on which all attributes agree. "Both" and "unpaired" agree with neither.
func laterality(ds dicomio.Dataset) irma.Side {
	var claims []irma.Side
	for _, t := range []tag.Tag{tag.ImageLaterality, tag.Laterality} {
		for _, word := range words(text(ds, t)) {
			claims = append(claims, sideWords[word])
		}
	}
	for _, region := range ds.Items(tag.AnatomicRegionSequence) {
		for _, modifier := range concepts(region, tag.AnatomicRegionModifierSequence) {
			if side, ok := irma.SideOf(modifier); ok {
				claims = append(claims, side)
			}
		}
	}
	_, named := bodyPartTerm(text(ds, tag.BodyPartExamined))
	if claims = slices.Compact(append(claims, named...)); len(claims) != 1 {
		return irma.NoSide
	}
	return claims[0]
}

// SOP class UIDs (PS3.4 B.5). Each is also the root of its relatives: DX and MG lie below CR,
// and the multi-frame classes below Secondary Capture.
const (
	computedRadiography = "1.2.840.10008.5.1.4.1.1.1"
	secondaryCapture    = "1.2.840.10008.5.1.4.1.1.7"
)

// Medium tells a digital radiograph from digitised film. Secondary Capture can be either, whatever its modality.
func (f Facts) Medium() irma.Medium {
	below := func(root string) bool { return strings.HasPrefix(f.SOPClassUID+".", root+".") }
	detector := strings.ToUpper(f.DetectorType)
	switch {
	case strings.EqualFold(f.ConversionType, "DF") || detector == "FILM":
		return irma.Analog
	case slices.Contains([]string{"DIRECT", "SCINTILLATOR", "STORAGE"}, detector), below(computedRadiography):
		return irma.Digital
	case !below(secondaryCapture) && slices.Contains([]string{"CR", "DX", "MG"}, strings.ToUpper(f.Modality)):
		return irma.Digital
	}
	return irma.UnknownMedium
}
