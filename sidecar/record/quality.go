package record

// QualitySelection picks the radiographs whose flaws are counted. A zero field lets everything through.
type QualitySelection struct {
	Archives, Stations []string
	// From and To are inclusive months of the study, YYYYMM. Either one leaves out the studies that have no date.
	From, To string
}

// QualityCount has the numbers of one station's radiographs in one month.
type QualityCount struct {
	// Month is YYYYMM, or "" for the studies that have no date.
	Month   string
	Station string
	Images  int
	// Tagged counts those that a model has seen. Only they can be found wrong or turned.
	Tagged                           int
	EmptyHeader, WrongHeader, Turned int
}

// ConfusionCount is how many of a station's radiographs have one confusion.
type ConfusionCount struct {
	Confusion Confusion
	Station   string
	Images    int
}

// Quality tells how good the headers of some radiographs are.
type Quality struct {
	// QualitySelection has the months that were counted.
	QualitySelection
	// Counts are in the order of their months, and then of their stations.
	Counts []*QualityCount
	// Confusions has the commonest first.
	Confusions []*ConfusionCount
}

// SharedPicture is a picture that an archive may have under several patients.
type SharedPicture struct {
	Archive, Pixels string
	// Newest is the ID of its newest image.
	Newest int64
}

// IsOtherPatient tells whether two images of one archive are known to be filed under different patients.
// An empty ID names nobody, and one ID under two issuers is mostly one patient whose issuer a device has left out.
func (i *Instance) IsOtherPatient(other *Instance) bool {
	return i.Patient.ID != "" && other.Patient.ID != "" && i.Patient.ID != other.Patient.ID
}
