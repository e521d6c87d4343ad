package sr

import (
	"cmp"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// Concept is a coded entry (PS3.3 §8).
type Concept struct {
	Value, Scheme, Meaning string
}

// Concepts of PS3.16 that a report's author needs.
var (
	ImagingMeasurementReport = Concept{"126000", "DCM", "Imaging Measurement Report"}
	ImageView                = Concept{"111031", "DCM", "Image View"}
	ImageRegion              = Concept{"111030", "DCM", "Image Region"}
	CertaintyOfFinding       = Concept{"111012", "DCM", "Certainty of Finding"}
	Percent                  = Concept{"%", "UCUM", "Percent"}
)

// Concepts that the templates fill in.
var (
	languageOfContent   = Concept{"121049", "DCM", "Language of Content Item and Descendants"}
	english             = Concept{"en", "RFC5646", "English"}
	observerType        = Concept{"121005", "DCM", "Observer Type"}
	person              = Concept{"121006", "DCM", "Person"}
	device              = Concept{"121007", "DCM", "Device"}
	personObserverName  = Concept{"121008", "DCM", "Person Observer Name"}
	deviceObserverUID   = Concept{"121012", "DCM", "Device Observer UID"}
	deviceObserverName  = Concept{"121013", "DCM", "Device Observer Name"}
	procedureReported   = Concept{"121058", "DCM", "Procedure reported"}
	imagingProcedure    = Concept{"363679005", "SCT", "Imaging procedure"}
	imageLibrary        = Concept{"111028", "DCM", "Image Library"}
	imageLibraryGroup   = Concept{"126200", "DCM", "Image Library Group"}
	imagingMeasurements = Concept{"126010", "DCM", "Imaging Measurements"}
	measurementGroup    = Concept{"125007", "DCM", "Measurement Group"}
	trackingIdentifier  = Concept{"112039", "DCM", "Tracking Identifier"}
	trackingUID         = Concept{"112040", "DCM", "Tracking Unique Identifier"}
	finding             = Concept{"121071", "DCM", "Finding"}
	topographicModifier = Concept{"106233006", "SCT", "Topographical modifier"}
	findingSite         = Concept{"363698007", "SCT", "Finding Site"}
	laterality          = Concept{"272741003", "SCT", "Laterality"}
	algorithmName       = Concept{"111001", "DCM", "Algorithm Name"}
	algorithmVersion    = Concept{"111003", "DCM", "Algorithm Version"}
	source              = Concept{"260753009", "SCT", "Source"}
	sourceOfMeasurement = Concept{"121112", "DCM", "Source of Measurement"}
)

// ReadConcept reads an item of a code sequence.
func ReadConcept(item dicomio.Dataset) Concept {
	return Concept{
		Value:   cmp.Or(item.Text(tag.CodeValue), item.Text(tag.LongCodeValue)),
		Scheme:  item.Text(tag.CodingSchemeDesignator),
		Meaning: item.Text(tag.CodeMeaning),
	}
}

const (
	maxShort = 16 // the length of the value representation SH
	maxLong  = 64 // the length of the value representation LO
)

// dataset returns the concept as an item of a code sequence. A meaning that is too long is cut.
func (c Concept) dataset() dicomio.Dataset {
	var ds dicomio.Dataset
	if len(c.Value) > maxShort {
		ds.Set(tag.LongCodeValue, c.Value)
	} else {
		ds.Set(tag.CodeValue, c.Value)
	}
	ds.Set(tag.CodingSchemeDesignator, c.Scheme)
	meaning := strings.ReplaceAll(c.Meaning, `\`, "/") // a backslash would start a second value
	if len(meaning) > maxLong {
		meaning = strings.ToValidUTF8(meaning[:maxLong-3], "") + "..."
	}
	ds.Set(tag.CodeMeaning, meaning)
	return ds
}
