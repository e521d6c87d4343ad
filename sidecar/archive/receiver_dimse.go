package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/sidecar/config"
)

// maxFormats is how many formats are remembered. Each takes up to three of an association's 128 presentation contexts.
const maxFormats = 40

// format is a SOP class in a transfer syntax.
type format struct{ class, syntax string }

// dimseReceiver takes objects by C-STORE. Those that follow one another closely share an association.
type dimseReceiver struct {
	dialer dimse.Dialer
	// formats are those of the objects so far. A new association proposes them all, so that it can take any mixture.
	formats []format

	// idle is the association that the last C-STORE left open, until idleTimer releases it.
	idle      atomic.Pointer[dimse.Association]
	idleTimer *time.Timer
}

func newDIMSEReceiver(cfg *config.Route) *dimseReceiver {
	d := &dimseReceiver{dialer: dimse.Dialer{CalledAE: cfg.AETitle, CallingAE: cfg.CallingAE}}
	d.dialer.Address, d.dialer.TLS = cfg.Node()
	d.idleTimer = time.AfterFunc(idleTimeout, d.releaseIdle)
	return d
}

func (d *dimseReceiver) releaseIdle() {
	idle := d.idle.Swap(nil)
	if idle != nil {
		_ = idle.Close()
	}
}

// Store implements [Receiver].
func (d *dimseReceiver) Store(ctx context.Context, file []byte) error {
	object, err := dicomio.Parse(file)
	if err != nil {
		return unsendableError{err}
	}
	needed := format{class: object.Text(tag.SOPClassUID), syntax: object.TransferSyntax}
	if !dicomio.ValidUID(needed.class) || !dicomio.ValidUID(needed.syntax) {
		return unsendableError{errors.New("the image's SOP class or transfer syntax is no UID, which C-STORE needs")}
	}
	if !slices.Contains(d.formats, needed) {
		d.formats = append(d.formats, needed)
		d.formats = d.formats[max(0, len(d.formats)-maxFormats):]
		d.releaseIdle()
	}

	idle := d.idle.Swap(nil)
	if idle != nil {
		err := d.storeOn(ctx, idle, object)
		// The receiver may have dropped the association while it was idle.
		if err == nil || isAnswer(err) {
			return err
		}
	}
	association, err := d.dialer.Dial(ctx, proposalsFor(d.formats)...)
	if err != nil {
		return unreachedError{err}
	}
	return d.storeOn(ctx, association, object)
}

// isAnswer tells that a C-STORE has failed although its association works.
func isAnswer(err error) bool {
	_, unsendable := errors.AsType[unsendableError](err)
	return unsendable || isStatusError(err)
}

// unreachedError is a failure before anything of an object was sent, which the object therefore cannot have caused.
type unreachedError struct{ error }

func (e unreachedError) Unwrap() error { return e.error }

// proposalsFor proposes each format as it is, and uncompressed. Every transfer syntax has a presentation context of
// its own, so that a receiver which prefers another still accepts that of the object.
func proposalsFor(formats []format) []dimse.Proposal {
	var proposed []format
	var proposals []dimse.Proposal
	for _, f := range formats {
		for _, syntax := range []string{f.syntax, dicomio.ExplicitLittleEndian, dicomio.ImplicitLittleEndian} {
			next := format{class: f.class, syntax: syntax}
			if !slices.Contains(proposed, next) {
				proposed = append(proposed, next)
				proposals = append(proposals, dimse.Proposal{SOPClassUID: f.class, TransferSyntaxes: []string{syntax}})
			}
		}
	}
	return proposals
}

// storeOn sends an object in a form that an association has accepted, and then leaves that open for the next.
func (d *dimseReceiver) storeOn(ctx context.Context, association *dimse.Association, object *dicomio.Object) error {
	defer d.keepIdle(association)
	class := object.Text(tag.SOPClassUID)
	if !association.Accepts(class, object.TransferSyntax) {
		if !acceptsUncompressed(association, class) {
			const message = "the destination accepts the SOP class %s neither in the transfer syntax %s nor uncompressed; " +
				"let it store that SOP class from the AE title %s"
			return unsendableError{fmt.Errorf(message, class, object.TransferSyntax, d.dialer.CallingAE)}
		}
		file, err := uncompressed(object)
		if err != nil {
			return err
		}
		object, err = dicomio.Parse(file)
		if err != nil {
			return unsendableError{err}
		}
	}
	return association.Store(ctx, &dimse.Object{
		SOPClassUID:    class,
		SOPInstanceUID: object.Text(tag.SOPInstanceUID),
		TransferSyntax: object.TransferSyntax,
		Data:           bytes.NewReader(object.Body),
	})
}

func acceptsUncompressed(association *dimse.Association, class string) bool {
	return association.Accepts(class, dicomio.ExplicitLittleEndian) ||
		association.Accepts(class, dicomio.ImplicitLittleEndian)
}

func (d *dimseReceiver) keepIdle(association *dimse.Association) {
	if association.Err() == nil {
		d.idle.Store(association)
		d.idleTimer.Reset(idleTimeout)
	}
}

// These are the usual SOP classes of radiographs (PS3.4 table B.5-1).
const (
	computedRadiography = "1.2.840.10008.5.1.4.1.1.1"
	digitalXRay         = "1.2.840.10008.5.1.4.1.1.1.1"
)

// Check implements [Receiver]. It proposes to store radiographs, and makes a C-ECHO if the receiver accepts that.
func (d *dimseReceiver) Check(ctx context.Context) (string, error) {
	proposals := proposalsFor([]format{
		{class: computedRadiography, syntax: dicomio.ExplicitLittleEndian},
		{class: digitalXRay, syntax: dicomio.ExplicitLittleEndian},
	})
	association, err := d.dialer.Dial(ctx, append(proposals, dimse.Proposal{SOPClassUID: dimse.Verification})...)
	if err != nil {
		return "", err
	}
	defer association.Close()
	if err := association.Echo(ctx); err != nil && !errors.Is(err, dimse.ErrNotAccepted) {
		return "", err
	}

	takesCR := acceptsUncompressed(association, computedRadiography)
	takesDX := acceptsUncompressed(association, digitalXRay)
	switch {
	case takesCR && takesDX:
		return "accepts CR and DX images", nil
	case takesCR:
		return "accepts CR images, but not DX", nil
	case takesDX:
		return "accepts DX images, but not CR", nil
	}
	return "", errors.New("it answers, but accepts neither CR nor DX images")
}
