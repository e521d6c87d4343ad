package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

// idleTimeout is how long an association stays open for the next C-FIND. It is short, as archives allow few of them.
const idleTimeout = time.Second

// dimseArchive is an archive that Akin reaches by C-ECHO, C-FIND, C-STORE, and C-GET or C-MOVE.
type dimseArchive struct {
	*queryLister
	cfg    *config.Archive
	dialer dimse.Dialer

	// idle is the association that the last C-FIND left open, until idleTimer releases it.
	idle      atomic.Pointer[dimse.Association]
	idleTimer *time.Timer
	// pendingMoves maps the SOP Instance UID of each C-MOVE in progress to the dimse.StoreFunc that waits for it.
	pendingMoves sync.Map
}

func newDIMSEArchive(cfg *config.Archive) *dimseArchive {
	d := &dimseArchive{cfg: cfg}
	d.dialer = dimse.Dialer{CalledAE: cfg.AETitle, CallingAE: cfg.CallingAE}
	d.dialer.Address, d.dialer.TLS = cfg.Node()
	d.idleTimer = time.AfterFunc(idleTimeout, func() { d.replaceIdle(nil) })
	d.queryLister = &queryLister{find: d.cFind}
	return d
}

// withAssociation runs an exchange on a new association, and releases it. A failure of the release is ignored.
func (d *dimseArchive) withAssociation(
	ctx context.Context, proposals []dimse.Proposal, exchange func(*dimse.Association) error,
) error {
	association, err := d.dialer.Dial(ctx, proposals...)
	if err != nil {
		return err
	}
	defer association.Close()
	return exchange(association)
}

// Ping implements [Archive] by C-ECHO.
func (d *dimseArchive) Ping(ctx context.Context) error {
	proposals := []dimse.Proposal{{SOPClassUID: dimse.Verification}}
	return d.withAssociation(ctx, proposals, func(a *dimse.Association) error { return a.Echo(ctx) })
}

// cFind is the archive's [findFunc].
func (d *dimseArchive) cFind(ctx context.Context, level dimse.Level, keys attributes) ([]attributes, bool, error) {
	found, err := d.findOnIdleOrNew(ctx, level, keys)
	if err == nil {
		return found, len(found) >= maxMatches, nil
	}
	if refusal, ok := errors.AsType[*dimse.StatusError](err); ok {
		// The standard has no status for "too many matches". These are the ones that archives use for it.
		status := refusal.Status
		stoppedPartWay := len(found) > 0 && isOutOfResources(status)
		if status == dimse.Cancelled || status.Warning() || stoppedPartWay {
			return found, true, nil
		}
	}
	return nil, false, fmt.Errorf("C-FIND: %w", err)
}

// findOnIdleOrNew sends a C-FIND on the idle association. It opens a new one if there is none,
// or if no status came back, since the archive may have dropped the idle one.
func (d *dimseArchive) findOnIdleOrNew(ctx context.Context, level dimse.Level, keys attributes) ([]attributes, error) {
	idle := d.idle.Swap(nil)
	if idle != nil {
		found, err := d.findOn(ctx, idle, level, keys)
		if err == nil || isStatusError(err) {
			return found, err
		}
	}
	association, err := d.dialer.Dial(ctx, dimse.Proposal{SOPClassUID: dimse.StudyRootFind})
	if err != nil {
		return nil, err
	}
	return d.findOn(ctx, association, level, keys)
}

// findOn collects up to maxMatches matches of a C-FIND, and then leaves the association open for the next.
func (d *dimseArchive) findOn(
	ctx context.Context, association *dimse.Association, level dimse.Level, keys attributes,
) (found []attributes, err error) {
	defer d.keepIdle(association)
	err = association.Find(ctx, dimse.Query{Level: level, Keys: keys}, func(match dicomio.Dataset) bool {
		found = append(found, keys.resultFrom(match.Texts))
		return len(found) < maxMatches
	})
	return found, err
}

// isStatusError reports whether the archive answered with a status other than success, as opposed to not answering.
func isStatusError(err error) bool {
	_, ok := errors.AsType[*dimse.StatusError](err)
	return ok
}

// keepIdle keeps a working association for the next C-FIND, and has it released if none comes within idleTimeout.
func (d *dimseArchive) keepIdle(association *dimse.Association) {
	if association.Err() != nil {
		return
	}
	d.replaceIdle(association)
	d.idleTimer.Reset(idleTimeout)
}

// replaceIdle sets the idle association, which may be nil, and releases the previous one.
func (d *dimseArchive) replaceIdle(association *dimse.Association) {
	previous := d.idle.Swap(association)
	if previous != nil {
		_ = previous.Close()
	}
}

// findInstance returns the C-FIND match for an instance, or [ErrAbsent] if the archive's answer is empty.
func (d *dimseArchive) findInstance(ctx context.Context, i event.Instance) (attributes, error) {
	found, capped, err := d.cFind(ctx, dimse.Image, uniqueKeys(i).with(tag.SOPClassUID, ""))
	if err != nil {
		return nil, err
	}
	for _, match := range found {
		if match[tag.SOPInstanceUID] == i.SOPInstanceUID {
			return match, nil
		}
	}
	if capped || len(found) > 0 {
		return nil, errors.New("C-FIND: the archive does not match on the SOP Instance UID")
	}
	return nil, ErrAbsent
}

// Holds implements [Archive] by C-FIND.
func (d *dimseArchive) Holds(ctx context.Context, i event.Instance) (bool, error) {
	_, err := d.findInstance(ctx, i)
	if errors.Is(err, ErrAbsent) {
		return false, nil
	}
	return err == nil, err
}

// Store implements [Archive] by C-STORE. It proposes the file's own transfer syntax, and the default one.
func (d *dimseArchive) Store(ctx context.Context, file []byte) error {
	parsed, err := dicomio.Parse(file)
	if err != nil {
		return err
	}
	object := &dimse.Object{
		SOPClassUID:    parsed.Text(tag.SOPClassUID),
		SOPInstanceUID: parsed.Text(tag.SOPInstanceUID),
		TransferSyntax: parsed.TransferSyntax,
		Data:           bytes.NewReader(parsed.Body),
	}
	syntaxes := []string{object.TransferSyntax}
	if object.TransferSyntax != dicomio.ImplicitLittleEndian {
		syntaxes = append(syntaxes, dicomio.ImplicitLittleEndian)
	}
	var proposals []dimse.Proposal
	for _, syntax := range syntaxes {
		proposals = append(proposals, dimse.Proposal{SOPClassUID: object.SOPClassUID, TransferSyntaxes: []string{syntax}})
	}
	err = d.withAssociation(ctx, proposals, func(a *dimse.Association) error { return a.Store(ctx, object) })
	return explainRefusal(err)
}
