package archive

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

// Mover is an archive that may fetch by C-MOVE, whose objects then come to Akin's DICOM port.
type Mover interface {
	// Moved takes an object and returns true if it is the result of a C-MOVE of Akin's, rather than a push.
	Moved(object *dimse.Object) (bool, error)
}

// Fetch implements [Archive] by C-GET or C-MOVE, as configured.
func (d *dimseArchive) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	// A channel carries the file, because the object of a C-MOVE arrives on another goroutine.
	arrived := make(chan []byte, 1)
	receive := func(_ context.Context, object *dimse.Object) error {
		file, err := object.File()
		if err != nil {
			return err
		}
		if object.SOPInstanceUID != i.SOPInstanceUID {
			// Some archives send the whole series.
			return nil
		}
		data, err := dicomio.ReadAll(file)
		if err != nil {
			return err
		}
		select {
		case arrived <- data:
		default: // The instance came twice.
		}
		return nil
	}
	retrieve := d.cGet
	if d.cfg.Retrieve == config.ByMove {
		retrieve = d.cMove
	}
	err := retrieve(ctx, i, receive)
	if len(arrived) > 0 {
		return <-arrived, nil
	}
	if err != nil && !isStatusError(err) {
		return nil, err
	}

	// The archive answered but sent nothing. A C-FIND shows whether that is because it lacks the instance.
	if _, err := d.findInstance(ctx, i); errors.Is(err, ErrAbsent) {
		return nil, err
	}
	if err == nil {
		err = errors.New("the archive lists the instance, but did not send it")
	}
	return nil, fmt.Errorf("retrieving by C-%s: %w", strings.ToUpper(d.cfg.Retrieve), err)
}

func (d *dimseArchive) cGet(ctx context.Context, i event.Instance, receive dimse.StoreFunc) error {
	class := i.SOPClassUID
	if class == "" {
		match, err := d.findInstance(ctx, i)
		if err != nil {
			return err
		}
		class = match[tag.SOPClassUID]
	}
	return d.withAssociation(ctx, cGetProposals(class), func(a *dimse.Association) error {
		_, err := a.Get(ctx, dimse.Query{Level: dimse.Image, Keys: uniqueKeys(i)}, receive)
		if errors.Is(err, dimse.ErrNotAccepted) {
			return fmt.Errorf(`the archive offers no C-GET; set retrieve = "move": %w`, err)
		}
		return err
	})
}

// likelyClasses are proposed for a C-GET when the archive does not give an instance's SOP class (PS3.4 B.5).
var likelyClasses = []string{
	"1.2.840.10008.5.1.4.1.1.1",        // Computed Radiography
	"1.2.840.10008.5.1.4.1.1.1.1",      // Digital X-Ray, for presentation
	"1.2.840.10008.5.1.4.1.1.1.2",      // Digital Mammography, for presentation
	"1.2.392.200036.9125.1.1.2",        // Fujifilm's private CR
	"1.2.392.200036.9125.1.1.4",        // Fujifilm's private mammography CR
	"1.2.840.10008.5.1.4.1.1.7",        // Secondary Capture
	"1.2.840.10008.5.1.4.1.1.7.2",      // Multi-frame Grayscale Byte Secondary Capture
	"1.2.840.10008.5.1.4.1.1.7.3",      // Multi-frame Grayscale Word Secondary Capture
	"1.2.840.10008.5.1.4.1.1.7.4",      // Multi-frame True Color Secondary Capture
	"1.2.840.10008.5.1.4.1.1.77.1.1",   // VL Endoscopic
	"1.2.840.10008.5.1.4.1.1.77.1.4",   // VL Photographic
	"1.2.840.10008.5.1.4.1.1.77.1.1.1", // Video Endoscopic
	"1.2.840.10008.5.1.4.1.1.77.1.4.1", // Video Photographic
	"1.2.840.10008.5.1.4.1.1.88.22",    // Enhanced SR
	"1.2.840.10008.5.1.4.1.1.88.33",    // Comprehensive SR
	"1.2.840.10008.5.1.4.1.1.88.34",    // Comprehensive 3D SR
	"1.2.840.10008.5.1.4.1.1.11.1",     // Grayscale Softcopy Presentation State
	"1.2.840.10008.5.1.4.1.1.11.2",     // Color Softcopy Presentation State
	"1.2.840.10008.5.1.4.1.1.66.4",     // Segmentation
}

// cGetProposals returns the presentation contexts for a C-GET of an instance, whose SOP class may be unknown.
func cGetProposals(class string) []dimse.Proposal {
	proposals := []dimse.Proposal{{SOPClassUID: dimse.StudyRootGet}}
	offerToReceive := func(class string, syntaxes ...string) {
		proposals = append(proposals, dimse.Proposal{SOPClassUID: class, TransferSyntaxes: syntaxes, Receive: true})
	}
	if dicomio.ValidUID(class) {
		// Each transfer syntax gets a context of its own, so that the archive need not convert the object.
		for _, syntax := range dicomio.TransferSyntaxes() {
			offerToReceive(class, syntax)
		}
	} else {
		for _, likely := range likelyClasses {
			offerToReceive(likely, dicomio.TransferSyntaxes()...)
		}
	}
	return proposals
}

// cMove asks the archive to send an instance to Akin's DICOM port, from which Moved passes it to receive.
func (d *dimseArchive) cMove(ctx context.Context, i event.Instance, receive dimse.StoreFunc) error {
	_, alreadyPending := d.pendingMoves.LoadOrStore(i.SOPInstanceUID, receive)
	if alreadyPending {
		return errors.New("C-MOVE: the instance is already on its way")
	}
	defer d.pendingMoves.Delete(i.SOPInstanceUID)
	proposals := []dimse.Proposal{{SOPClassUID: dimse.StudyRootMove}}
	return d.withAssociation(ctx, proposals, func(a *dimse.Association) error {
		_, err := a.Move(ctx, dimse.Query{Level: dimse.Image, Keys: uniqueKeys(i)}, d.cfg.CallingAE)
		return err
	})
}

// Moved implements [Mover]. It also takes, and discards, an object that arrives after its Fetch has given up.
// Otherwise that old image would be treated as a new push, and would get a report.
func (d *dimseArchive) Moved(object *dimse.Object) (bool, error) {
	requestedByAkin := object.MoveOriginator == d.cfg.CallingAE
	sentByArchive := object.Sender == d.cfg.AETitle
	receive, pending := d.pendingMoves.Load(object.SOPInstanceUID)
	if pending && (requestedByAkin || sentByArchive) {
		return true, receive.(dimse.StoreFunc)(context.Background(), object)
	}
	return requestedByAkin && d.cfg.Retrieve == config.ByMove, nil
}
