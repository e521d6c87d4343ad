package record

// FindingType says what sort of value a finding has. It is a stored format.
type FindingType string

// These are the types of findings.
const (
	// NumberFinding is a grade, a score or a measurement.
	NumberFinding FindingType = "number"
	// CategoryFinding is one of a few short terms, which many images share.
	CategoryFinding FindingType = "category"
	// TextFinding is free text. It may name a patient, so it is neither indexed nor exported by default.
	TextFinding FindingType = "text"
)

// FindingValue is the value of one named finding. At most one field is set, and the zero value stands for no finding.
// It is stored as JSON.
type FindingValue struct {
	Number   *float64 `json:"number,omitempty"`
	Category string   `json:"category,omitempty"`
	Text     string   `json:"text,omitempty"`
}

// Type returns the type of the value, or "" for the zero value.
func (v FindingValue) Type() FindingType {
	switch {
	case v.Number != nil:
		return NumberFinding
	case v.Category != "":
		return CategoryFinding
	case v.Text != "":
		return TextFinding
	}
	return ""
}

// Equal tells whether two values are the same.
func (v FindingValue) Equal(other FindingValue) bool {
	if v.Number != nil && other.Number != nil {
		return *v.Number == *other.Number
	}
	return v == other
}

// NamedFindings has the value of each finding, by its name.
type NamedFindings map[string]FindingValue

// FindingCase is an image that has a certain finding, with its value.
type FindingCase struct {
	// Instance is the ID of the image's record.
	Instance int64
	// Patient is the patient key.
	Patient string
	Value   FindingValue
}

// FindingUse says how many images of a kind have a value of one type under a name.
type FindingUse struct {
	Name   string
	Kind   Kind
	Type   FindingType
	Images int
}
