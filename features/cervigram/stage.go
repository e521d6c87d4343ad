package cervigram

import "math"

// A Stage is the step of the examination at which a photograph was taken.
// Colours at different stages cannot be compared.
type Stage uint8

// The stages, in the order of an examination.
const (
	UnknownStage Stage = iota
	Saline
	AceticAcid
	GreenFilter
	Iodine
)

var stageNames = []string{"unknown", "saline", "acetic_acid", "green_filter", "iodine"}

func (s Stage) String() string { return nameOf(stageNames, s) }

// MarshalText writes the stage's name.
func (s Stage) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads "unknown" (or nothing), "saline", "acetic_acid",
// "green_filter" or "iodine". Case does not matter, and a space or hyphen will do.
func (s *Stage) UnmarshalText(text []byte) error {
	return parseName(s, "stage", stageNames, string(text))
}

// differs reports whether two stages are known to be different.
func (s Stage) differs(t Stage) bool { return s != t && s != UnknownStage && t != UnknownStage }

// SuggestedStage returns GreenFilter or Iodine if the middle of a photograph has their colours, and otherwise
// UnknownStage. Saline and acetic acid cannot be told apart by colour. The result is a guess, to be shown as one.
func (k *Key) SuggestedStage() Stage {
	l, a, b := k.middleColour()
	// The hue is in degrees from a* towards b*. That of unstained tissue is below 36 in AnnoCerv.
	hue := math.Atan2(b, a) * 180 / math.Pi
	// Shading scales b* with L* + 16, so this yellowness does not depend on it.
	yellowness := b / (l + 16)
	mahogany := hue >= 36 && l <= 35 && yellowness >= 0.25
	mustard := hue >= 55 && yellowness >= 0.35
	switch {
	case a <= -4:
		return GreenFilter
	case mahogany, mustard:
		return Iodine
	}
	return UnknownStage
}

// middleColour returns the median L*, a* and b* of the middle of the photograph.
func (k *Key) middleColour() (l, a, b float64) {
	// The colours and the texture of the whole photograph come first.
	middle := k[relativeLightnessAt+len(Appearance{}.Texture):]
	// The median lies between the fourth and the fifth of eight quantiles.
	median := func(at int) float64 { return (float64(middle[at+3]) + float64(middle[at+4])) / 2 }
	return median(lightnessAt), chromaOf(median(rednessAt)), chromaOf(median(yellownessAt))
}
