// Package radiographs holds the rules for one kind of image: how a radiograph gets its signature and its IRMA tag,
// when that tag may be reported, how a person corrects it, and how similar cases are found.
//
// Below it, header reads what DICOM attributes say, learning trains the site's models, teaching asks people about
// groups of images, labels and evaluation serve training from files, weights installs the pretrained encoder, and index
// finds the nearest keys in memory.
package radiographs

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync/atomic"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ErrNotRadiograph tells that an image is of a kind that has no IRMA code.
var ErrNotRadiograph = errors.New("only a radiograph has an IRMA code")

// Parts is what the rules for radiographs work with.
type Parts struct {
	Catalogue *catalogue.Catalogue
	Store     *store.Store
	Outbox    *outbox.Outbox
	Priority  *background.Priority
	Index     KeyIndex

	Hierarchy *irma.Hierarchy
	Labeller  *header.Labeller
	// Encoder is nil where none is installed.
	Encoder tagger.Embedder
	// ReportThreshold is the confidence that a tag needs to be reported.
	ReportThreshold float64
	// SharedModels tells that other processes may choose the active model. Each commit then checks that this one
	// has followed.
	SharedModels bool
}

// Radiographs is the [catalogue.Kind] of radiographs. It is safe for concurrent use.
type Radiographs struct {
	parts Parts
	model atomic.Pointer[Model]
	// objectedCues keeps the cues of the images that have a pending objection.
	objectedCues atomic.Pointer[cuesByPicture]
}

// Register adds radiographs to the kinds of a catalogue. They are not tagged until [Radiographs.SetModel].
func Register(parts Parts) *Radiographs {
	r := &Radiographs{parts: parts}
	parts.Catalogue.Register(record.Radiograph, r)
	return r
}

// Hierarchy returns the IRMA terms that are in use.
func (r *Radiographs) Hierarchy() *irma.Hierarchy { return r.parts.Hierarchy }

// Vocabulary returns the words for body parts, views and sides that are in use.
func (r *Radiographs) Vocabulary() *vocabulary.Vocabulary { return r.parts.Labeller.Vocabulary() }

// Encoder returns the pretrained encoder, or nil.
func (r *Radiographs) Encoder() tagger.Embedder { return r.parts.Encoder }

// HeaderLabel returns the code that an image's header gives it.
func (r *Radiographs) HeaderLabel(i *record.Instance) irma.Code {
	return r.parts.Labeller.Label(i.Header)
}

// Outdated implements [catalogue.Kind].
func (r *Radiographs) Outdated() record.Selection {
	return record.Selection{OutdatedRadiographs: new(r.Versions())}
}

// CountByArchive implements [catalogue.Kind].
func (r *Radiographs) CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error) {
	return r.parts.Index.CountByArchive(ctx, filter)
}

// WorkingCopy returns the reduced copy of a stored radiograph.
func (r *Radiographs) WorkingCopy(ctx context.Context, i *record.Instance) (*image.Gray, error) {
	picture, err := r.parts.Catalogue.WorkingCopy(ctx, i)
	if err != nil {
		return nil, err
	}
	return asGrey(i, picture)
}

func asGrey(i *record.Instance, picture image.Image) (*image.Gray, error) {
	grey, ok := picture.(*image.Gray)
	if !ok {
		return nil, fmt.Errorf("working copy of %s is not grey", i.SOPInstanceUID)
	}
	return grey, nil
}
