package record

// Examination has what a header says of the examination that findings were given for, besides its UID and its
// patient's ID. An archive changes those two when it corrects a patient, and leaves these. It is stored as JSON.
type Examination struct {
	Date      string `json:"date,omitempty"`
	Time      string `json:"time,omitempty"`
	Accession string `json:"accession,omitempty"`
	BirthDate string `json:"birth_date,omitempty"`
}

// Contradicts tells that the two cannot be one examination. An attribute that either of them lacks tells nothing.
func (e Examination) Contradicts(other Examination) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(e.Date, other.Date) ||
		differ(e.Time, other.Time) ||
		differ(e.Accession, other.Accession) ||
		differ(e.BirthDate, other.BirthDate)
}
