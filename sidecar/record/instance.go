package record

import (
	"crypto/sha256"
	"fmt"
	"image"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/plugin/event"
)

// Instance is the record of one image in one archive. It is stored as JSON.
type Instance struct {
	// ID is the number of its row, or 0 before it is saved.
	ID      int64  `json:"-"`
	Archive string `json:"archive"`
	event.Instance

	Kind      Kind      `json:"kind"`
	Modality  string    `json:"modality"`
	StudyDate string    `json:"study_date"`
	Patient   Patient   `json:"patient"`
	Rows      int       `json:"rows"`
	Columns   int       `json:"columns"`
	IndexedAt time.Time `json:"indexed_at"`
	// Source is the name of the file that was imported.
	Source string `json:"source,omitempty"`
	// Live tells that the image arrived while Akin was listening, or that a backfill asked for its report.
	Live bool `json:"live"`
	// Unannounced tells that Akin found the present content by itself, and that no event has told of it yet.
	Unannounced bool `json:"unannounced,omitempty"`

	// Digest changes whenever anything that Akin uses of the DICOM object changes.
	Digest string `json:"digest"`
	// Pixels is the digest of the working copy.
	Pixels string `json:"pixels"`
	Header Header `json:"header"`
	// Numbers are not part of the Digest, since older records lack them.
	Numbers Numbers `json:"numbers,omitzero"`
	// Attributes has those of the [KeptAttributes] that have been read, by name. They are not part of the Digest.
	Attributes map[string]string `json:"attributes,omitempty"`
	// LookupVersion is the [LookupVersion] at which Attributes took all that the rest of the record has.
	LookupVersion int `json:"lookup_version,omitempty"`
	// Subject is the encoded data set from which a report takes its patient and study.
	Subject []byte `json:"subject,omitempty"`
	// Unreportable says why there is no Subject, and so no report.
	Unreportable string `json:"unreportable,omitempty"`

	// Charset is the archive's setting under which the header was read. It is not part of the Digest.
	Charset string `json:"charset,omitempty"`
	// Derivation is not part of the Digest either.
	Derivation Derivation `json:"derivation,omitzero"`

	// Filing, Orientation and FrameChoice are those of the [Image], and no part of the Digest.
	Filing      Filing      `json:"filing,omitzero"`
	Orientation Orientation `json:"orientation,omitempty"`
	FrameChoice FrameChoice `json:"frame_choice,omitzero"`

	// Frames and Stage are what a cervigram's header says.
	Frames int             `json:"frames,omitempty"`
	Stage  cervigram.Stage `json:"stage,omitempty"`

	// SignatureVersion is the format of a radiograph's signature. It is 0 for other kinds.
	SignatureVersion int `json:"signature_version"`
	// Encoder names the pretrained encoder that made the signature's embedding, if any did.
	Encoder string `json:"encoder,omitempty"`

	// LastWork is the greatest ID of the people's work that the record shows, or 0. It has a column of its own.
	LastWork int64 `json:"-"`

	// Collections are those that people have saved the picture to, by name.
	Collections map[string]Collected `json:"collections,omitempty"`

	Tagging    *Tagging    `json:"tagging,omitempty"`
	Correction *Correction `json:"correction,omitempty"`
	Taught     *Correction `json:"taught,omitempty"`

	// Findings are those that people have given for the image or for its study.
	Findings NamedFindings `json:"findings,omitempty"`
	// OwnFindings has the names of those that were given for the image itself.
	OwnFindings []string `json:"own_findings,omitempty"`
}

// Numbers are an image's SeriesNumber and InstanceNumber, by which a reader finds it in its study. Each may be "".
type Numbers struct {
	Series   string `json:"series,omitempty"`
	Instance string `json:"instance,omitempty"`
}

// Size returns the size of the original image.
func (i *Instance) Size() image.Point { return image.Pt(i.Columns, i.Rows) }

// PatientKey returns the [Patient.Key] of the image's patient.
func (i *Instance) PatientKey() string { return i.Patient.Key(i.StudyInstanceUID) }

// WorkingCopyFolder starts the name of every working copy among the blobs.
const WorkingCopyFolder = "images"

// WorkingCopyName returns the name of the blob that holds the image's working copy.
// The name changes with the pixels, so a record never points at a copy that is being replaced.
func (i *Instance) WorkingCopyName() string {
	sum := sha256.Sum256([]byte(i.Archive + " " + i.SOPInstanceUID + " " + i.Pixels))
	return fmt.Sprintf("%s/%x/%x.png", WorkingCopyFolder, sum[:1], sum[1:16])
}
