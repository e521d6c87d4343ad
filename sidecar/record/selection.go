package record

// Selection picks instances from the database. It adds to a [Filter] the look-ups that only Akin itself needs.
// A zero field lets everything through.
type Selection struct {
	Filter
	// UID is a SOP Instance UID, and Study a Study Instance UID.
	UID, Study string
	// ArchiveID is the archive's own ID for the instance.
	ArchiveID string
	// Patient is a patient key.
	Patient string
	// Source is the [SourceKey] of a path. It picks the imported images whose path ends in that one, or is its end.
	Source string

	// Below picks the images that a model has tagged, and whose [Instance.PartConfidence] is less.
	Below     *float64
	Disputed  bool
	Corrected bool
	// Taught picks the images for which the answer to a [Question] is in force.
	Taught bool

	// OutdatedRadiographs picks the radiographs whose signature is of another format, or that another model or
	// encoder has described. An empty name is not compared.
	OutdatedRadiographs *Versions
	// OutdatedCervigrams picks the cervigrams that are not up to date, or whose signatures are of another format.
	OutdatedCervigrams bool

	// Behind picks the images whose record or reports have yet to follow new work, or news from the archive.
	Behind bool

	// Before and After bound the ID, to go through a long list page by page.
	Before, After int64
}

// Query says how many similar cases to find, and among which.
type Query struct {
	K int
	Filter
	// OwnPatient lets the patient of the query image be among the results.
	OwnPatient bool
	// OnePerPatient keeps only the nearest image of each patient.
	OnePerPatient bool
}
