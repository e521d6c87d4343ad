package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

// Instance is the record of one image in one archive. It is stored as JSON, so
// its field names are a stored format.
type Instance struct {
	ID      int64  `json:"-"`
	Archive string `json:"archive"`
	event.Instance
	Kind      string    `json:"kind"`
	Modality  string    `json:"modality"`
	StudyDate string    `json:"study_date"`
	Patient   Patient   `json:"patient"`
	Rows      int       `json:"rows"`
	Columns   int       `json:"columns"`
	IndexedAt time.Time `json:"indexed_at"`
	// Source is the name of the file that was imported.
	Source string `json:"source,omitempty"`
	// Live tells that the image came while Akin was listening, and so may get a report unasked.
	Live bool `json:"live"`

	// Digest changes when anything that Akin uses of the object does.
	Digest string `json:"digest"`
	// Pixels is the digest of the working copy.
	Pixels string       `json:"pixels"`
	Header header.Facts `json:"header"`
	// Subject is the DICOM data set from which a report takes its patient and study.
	Subject []byte `json:"subject,omitempty"`
	// Unreportable says why no faithful report can be written.
	Unreportable string `json:"unreportable,omitempty"`

	// Frames and Stage are what a cervigram's header says.
	Frames int             `json:"frames,omitempty"`
	Stage  cervigram.Stage `json:"stage,omitempty"`

	// SignatureVersion is that of a radiograph's signature, and 0 for a cervigram.
	SignatureVersion int    `json:"signature_version"`
	Encoder          string `json:"encoder,omitempty"`

	Tagging    *Tagging    `json:"tagging,omitempty"`
	Correction *Correction `json:"correction,omitempty"`
}

// Patient is whose image it is.
type Patient struct {
	Issuer    string `json:"issuer"`
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	BirthDate string `json:"birth_date,omitempty"`
}

// Key is the same for all of a patient's studies. With no ID, a study is its own patient.
func (p Patient) Key(study string) string {
	if p.ID == "" {
		return study
	}
	return p.Issuer + `\` + p.ID // no DICOM value holds a backslash
}

// Size returns the size of the original image.
func (i *Instance) Size() image.Point { return image.Pt(i.Columns, i.Rows) }

// PatientKey returns the [Patient.Key] of the image.
func (i *Instance) PatientKey() string { return i.Patient.Key(i.StudyInstanceUID) }

// ImageFolder starts the name of every working copy among the blobs.
const ImageFolder = "images"

// WorkingCopy returns the name of the image's blob. It changes with the pixels, so a record never points at a copy that is being replaced.
func (i *Instance) WorkingCopy() string {
	sum := sha256.Sum256([]byte(i.Archive + " " + i.SOPInstanceUID + " " + i.Pixels))
	return fmt.Sprintf("%s/%x/%x.png", ImageFolder, sum[:1], sum[1:16])
}

// Tagging is a model's answer.
type Tagging struct {
	Model string `json:"model"`
	// Code is PixelCode with the header's side and technique.
	Code           irma.Code              `json:"code"`
	PixelCode      irma.Code              `json:"pixel_code"`
	Confidence     float64                `json:"confidence"`
	Axes           [4]float64             `json:"axes"`
	Unfamiliar     bool                   `json:"unfamiliar,omitempty"`
	Neighbours     []Neighbour            `json:"neighbours,omitempty"`
	Contradictions []header.Contradiction `json:"contradictions,omitempty"`
}

// Neighbour is a training example that supports an answer.
type Neighbour struct {
	Example  string    `json:"example"`
	Code     irma.Code `json:"code"`
	Distance float64   `json:"distance"`
}

// Correction is a person's answer.
type Correction struct {
	Code irma.Code `json:"code"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// Tag returns the code that stands for the image, and how sure it is.
func (i *Instance) Tag() (code irma.Code, confidence float64) {
	switch {
	case i.Correction != nil:
		return i.Correction.Code, 1
	case i.Tagging != nil:
		return i.Tagging.Code, i.Tagging.Confidence
	}
	return irma.Unknown, 0
}

// Model returns the name of the model that tagged the image, or "".
func (i *Instance) Model() string {
	if i.Tagging == nil {
		return ""
	}
	return i.Tagging.Model
}

// Disputed tells that the pixels contradict the header, and no person has settled it.
func (i *Instance) Disputed() bool {
	return i.Correction == nil && i.Tagging != nil && len(i.Tagging.Contradictions) > 0
}

func instanceFields(i *Instance) []any { return []any{&i.ID, asJSON{i}} }

const selectInstances = `SELECT id, record FROM instances JOIN records ON instance = id `

// Instance returns the record of an image in an archive.
func (q Queries) Instance(ctx context.Context, archive, uid string) (*Instance, error) {
	return first(list(ctx, q, instanceFields, selectInstances+`WHERE sop_instance_uid = $1 AND archive = $2`, uid, archive))
}

// InstanceByID returns the record in a row.
func (q Queries) InstanceByID(ctx context.Context, id int64) (*Instance, error) {
	return first(list(ctx, q, instanceFields, selectInstances+`WHERE id = $1`, id))
}

// InstancesByID returns the records that still exist, by ID.
func (q Queries) InstancesByID(ctx context.Context, ids []int64) (map[int64]*Instance, error) {
	records, err := list(ctx, q, instanceFields, selectInstances+`WHERE id IN `+idList(ids))
	found := make(map[int64]*Instance, len(records))
	for _, i := range records {
		found[i.ID] = i
	}
	return found, err
}

// Save writes a record and its signature, and sets the ID of a new one.
func (tx *Tx) Save(ctx context.Context, i *Instance, signature Signature) error {
	code, confidence := i.Tag()
	key := signature.Signature.Key
	columns := []any{
		i.Archive, i.SOPInstanceUID, i.StudyInstanceUID, i.ArchiveID, i.Kind, i.Modality, i.StudyDate, i.PatientKey(),
		code.String(), confidence, i.Disputed(), i.Correction != nil,
		i.Model(), i.Encoder, i.SignatureVersion, key[:],
	}
	const names = `(archive, sop_instance_uid, study_instance_uid, archive_id, kind, modality, study_date, patient,
		code, confidence, disputed, corrected, model, encoder, signature_version, search_key)`
	const values = `($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`
	var err error
	if i.ID == 0 {
		i.ID, err = scalar[int64](ctx, tx.Queries, `INSERT INTO instances `+names+` VALUES `+values+` RETURNING id`, columns...)
	} else {
		err = tx.exec(ctx, `UPDATE instances SET `+names+` = `+values+` WHERE id = $17`, append(columns, i.ID)...)
	}
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `INSERT INTO records VALUES ($1, $2) ON CONFLICT (instance) DO UPDATE SET record = $2`, i.ID, asJSON{i}); err != nil {
		return err
	}
	if i.Kind == intake.Cervigram {
		return tx.unsettle(ctx, i.ID)
	}
	if i.SignatureVersion == radiograph.SignatureVersion {
		entry := &search.Entry{
			ID: i.ID, Key: key, Patient: i.PatientKey(), Date: i.StudyDate,
			Class: search.Class{Kind: i.Kind, Archive: i.Archive, Modality: i.Modality, Code: code},
		}
		tx.committed = append(tx.committed, func(index *search.Index) { index.Put(entry) })
	}
	return tx.saveSignature(ctx, i.ID, signature)
}

// Delete removes a record with all that hangs on it.
func (tx *Tx) Delete(ctx context.Context, id int64) error {
	tx.committed = append(tx.committed, func(index *search.Index) { index.Remove(id) })
	if err := tx.revise(ctx, id); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM instances WHERE id = $1`, id)
}
