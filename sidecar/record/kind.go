package record

// Kind is a kind of image. Each has a package of its own with its rules.
type Kind string

const (
	// Radiograph is an X-ray image. It gets an IRMA code.
	Radiograph Kind = "radiograph"
	// Cervigram is a photograph of the cervix. It gets markings and findings.
	Cervigram Kind = "cervigram"
)

// Kinds lists every kind of image.
var Kinds = []Kind{Radiograph, Cervigram}
