package record

import (
	"strconv"
	"strings"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
)

// Model is the record of a model that Akin trained on the site's images. It is stored as JSON.
type Model struct {
	Version   int        `json:"version"`
	TrainedAt time.Time  `json:"trained_at"`
	Encoder   string     `json:"encoder,omitempty"`
	Images    int        `json:"images"`
	Classes   int        `json:"classes"`
	Check     ModelCheck `json:"check"`
	// Active marks the model that tags, unless the configuration pins a file.
	Active bool `json:"active"`
	// Approved tells that its answers may enter patients' records.
	Approved bool `json:"approved"`
	// Tainted tells that it learnt from a patient who has since been forgotten.
	Tainted bool `json:"tainted"`
	// Removed tells that its file has been deleted.
	Removed bool `json:"removed"`
}

// ModelFolder starts the name of every model among the blobs.
const ModelFolder = "models"

// SiteModelPrefix starts the name of every model that the site trained.
const SiteModelPrefix = "site-"

// Name returns the name by which tags and reports refer to the model.
func (m *Model) Name() string { return SiteModelPrefix + strconv.Itoa(m.Version) }

// ModelCheck is how a model fared on patients that it was not trained on, against their labels. It is stored as JSON.
type ModelCheck struct {
	// Error is the IRMA error per 1,000 images.
	Error float64 `json:"error"`
	// Baseline is the error of the best answer that ignores the pixels.
	Baseline float64 `json:"baseline"`
	// Agreement is the share of the answers that fit their label, among those that state something.
	Agreement float64 `json:"agreement"`
	// Coverage is the share of the answers that state something.
	Coverage float64 `json:"coverage"`
	Passed   bool    `json:"passed"`
	Verdict  string  `json:"verdict"`
	// Summary says in plain words how good the tags are expected to be, beside the header alone.
	Summary string `json:"summary,omitempty"`
}

// Judgement is what a model makes of a picture, without the neighbours. It is stored as JSON.
//
// For each picture that a model was trained on, Akin stores the judgement of a model that had not seen the patient.
// That is its held-out answer.
type Judgement struct {
	Code       irma.Code  `json:"code"`
	Confidence float64    `json:"confidence"`
	Axes       [4]float64 `json:"axes"`
	// Evident is the part of a code that the pixels show clearly enough to contradict a header.
	Evident irma.Code `json:"evident"`
	// Evidence is the probability of each body part and view. It is nil unless the model knows the site's headers.
	Evidence *witness.Evidence `json:"evidence,omitempty"`
	// HeldOut tells that the model learnt from the picture, and that this is its held-out answer.
	HeldOut bool `json:"held_out,omitempty"`
}

// Pixels returns the judgement in the form in which it is weighed against a header.
func (j *Judgement) Pixels() witness.Pixels {
	return witness.Pixels{Code: j.Code, Axes: j.Axes, Evidence: j.Evidence, LearntFrom: j.HeldOut}
}

const examplePrefix = "instance:"

// ExampleID returns the name under which a site's model knows a stored image that it was trained on.
func ExampleID(instanceID int64) string { return examplePrefix + strconv.FormatInt(instanceID, 10) }

// InstanceOfExample is the inverse of [ExampleID]. It fails for the examples of a model that came from a file.
func InstanceOfExample(model, example string) (instanceID int64, ok bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(example, examplePrefix), 10, 64)
	return id, err == nil && strings.HasPrefix(model, SiteModelPrefix)
}
