package cervigram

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
