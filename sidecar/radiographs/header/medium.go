package header

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// These are SOP class UIDs (PS3.4 B.5). Each is also the root of its relatives' UIDs: DX and MG lie below CR,
// and the multi-frame classes below Secondary Capture.
const (
	computedRadiography = "1.2.840.10008.5.1.4.1.1.1"
	secondaryCapture    = "1.2.840.10008.5.1.4.1.1.7"
)

// digitisedFilm is a value of ConversionType.
const digitisedFilm = "DF"

var (
	digitalDetectors  = []string{"DIRECT", "SCINTILLATOR", "STORAGE"}
	digitalModalities = []string{"CR", "DX", "MG", "DR", "DDR"}
)

// Medium tells a digital radiograph from digitised film. Secondary Capture can be either, whatever its modality.
func Medium(h record.Header) irma.Medium {
	detector := strings.ToUpper(h.DetectorType)
	switch {
	case strings.EqualFold(h.ConversionType, digitisedFilm), detector == "FILM":
		return irma.Analog
	case slices.Contains(digitalDetectors, detector), isAtOrBelow(h.SOPClassUID, computedRadiography):
		return irma.Digital
	case isAtOrBelow(h.SOPClassUID, secondaryCapture):
		return irma.UnknownMedium
	case slices.Contains(digitalModalities, strings.ToUpper(h.Modality)):
		return irma.Digital
	}
	return irma.UnknownMedium
}

// isAtOrBelow tells whether a UID is the root, or the root with more components.
func isAtOrBelow(uid, root string) bool {
	return strings.HasPrefix(uid+".", root+".")
}
