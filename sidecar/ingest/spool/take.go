package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

const (
	// maxParsingBytes bounds the memory of the objects that are being parsed. A larger object is parsed alone.
	maxParsingBytes = 64 << 20
	// handlingTime is how long an original stays so that it can be indexed, even if the archive has it already.
	handlingTime = 10 * time.Minute
	// notAuthorized is the status "Refused: Not authorized" (PS3.7 annex C).
	notAuthorized dimse.Status = 0x0124
)

// Full tells why there is no room for an object now. Its sender should try again later.
type Full string

func (f Full) Error() string { return string(f) }

// Unusable tells why an object will never be taken.
type Unusable struct{ error }

func (u Unusable) Unwrap() error { return u.error }

func isUnusable(err error) bool {
	_, unusable := errors.AsType[Unusable](err)
	return unusable
}

// Status returns the answer for an error of [Spool.Take]. C-STORE and STOW-RS share the codes.
func Status(err error) *dimse.StatusError {
	if errors.Is(err, errNeedsGrant) {
		return &dimse.StatusError{Status: notAuthorized, Comment: err.Error()}
	}
	if isUnusable(err) {
		return &dimse.StatusError{Status: dimse.CannotUnderstand, Comment: err.Error()}
	}
	full, _ := errors.AsType[Full](err)
	comment := cmp.Or(string(full), "the object could not be written")
	return &dimse.StatusError{Status: dimse.OutOfResources, Comment: comment}
}

// Push is an object on its way in.
type Push struct {
	Archive string
	// File is a Part 10 file.
	File io.Reader
	// Claim holds the UIDs that the sender has given apart from the object, which must agree with it.
	Claim event.Instance
	// Restricted tells that the sender lacks the grant for cervigrams, and so may not replace, reject or mark one.
	Restricted bool
}

// Take returns once the object can no longer be lost. With an [Unusable], it returns what it could read of the object.
func (s *Spool) Take(ctx context.Context, push Push) (o *record.Original, err error) {
	content := &limitedReader{source: push.File, limit: s.cfg.DICOM.MaxObjectMB << 20}
	defer func() {
		// An interrupted transfer is the sender's doing, and the code that serves its connection reports it.
		if !content.interrupted {
			s.logOutcome(push.Archive, err)
		}
	}()
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	if err := s.checkCapacity(push.Claim.SOPClassUID); err != nil {
		return nil, err
	}

	name := s.newName(push)
	o, err = s.writeAndCheck(ctx, name, content, push)
	if err != nil {
		return o, errors.Join(err, s.shelf.Delete(context.WithoutCancel(ctx), name))
	}

	s.usedBytes.Add(o.Size)
	s.addUnrecorded(o)
	if s.shared {
		err = s.Record(ctx)
	}
	s.Arrived.Raise()
	return o, err
}

// writeAndCheck puts an object on the shelf, and returns an error if it may not stay there.
func (s *Spool) writeAndCheck(
	ctx context.Context,
	name string,
	content *limitedReader,
	push Push,
) (*record.Original, error) {
	if err := s.shelf.Write(ctx, name, content); err != nil {
		return nil, err
	}
	o, err := s.inspect(ctx, name, content.size)
	if err != nil {
		return o, err
	}
	if err := checkClaim(push.Claim, o.Instance); err != nil {
		return o, err
	}
	// A forgotten patient's object is taken only to be forwarded to an archive that is not Akin's own folder.
	// Otherwise Akin would have to keep it, or to drop what it has acknowledged. A refusal tells the sender.
	archive := s.cfg.Archives[push.Archive]
	if archive.BuiltIn || !archive.Forward {
		forgotten, err := s.db.Forgotten(ctx, o.Archive, o.SOPInstanceUID, o.Patient)
		if forgotten {
			return o, Unusable{record.ErrForgotten}
		}
		if err != nil {
			return o, err
		}
	}
	// The capacity depends on the SOP class, which a STOW-RS sender does not state beforehand.
	if push.Claim.SOPClassUID == "" {
		return o, s.checkCapacity(o.SOPClassUID)
	}
	return o, nil
}

// logOutcome logs each unusable object. Other refusals, such as for a full disk, are logged when they begin and end.
func (s *Spool) logOutcome(archive string, err error) {
	if isUnusable(err) {
		s.log.Warn("a pushed object was refused", "archive", archive, "error", err)
		return
	}
	refusing := err != nil
	wasRefusing := s.refusing.Swap(refusing)
	switch {
	case refusing && !wasRefusing:
		s.log.Warn("pushed objects are being refused", "archive", archive, "error", err)
	case wasRefusing && !refusing:
		s.log.Info("pushed objects are taken again")
	}
}

// inspect reads the UIDs and the patient of an object on the shelf. It decodes no image.
// With errNeedsGrant, it returns the original too.
func (s *Spool) inspect(ctx context.Context, name string, size int64) (*record.Original, error) {
	size = min(size, maxParsingBytes)
	if err := s.parsingBytes.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer s.parsingBytes.Release(size)

	o := &record.Original{Archive: path.Dir(name), Name: name, Received: time.Now()}
	o.Restricted = strings.HasSuffix(name, restrictedEnding)
	var restriction error
	err := s.shelf.View(ctx, name, func(data []byte) error {
		defer intake.ReserveInflation(data)()
		object, err := dicomio.Parse(data)
		if err != nil {
			return Unusable{err}
		}
		object, err = s.cfg.WithCharsetOf(o.Archive, object)
		if err != nil {
			return Unusable{err}
		}
		o.Instance = intake.Name(object.Dataset)
		o.Size = int64(len(data))
		patient := s.cfg.PatientIn(o.Archive, intake.Patient(object.Dataset))
		o.Patient = patient.Key(o.StudyInstanceUID)
		if o.Restricted {
			restriction = s.checkRestricted(ctx, o.Archive, object)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	announcement := event.Event{Kind: event.Stored, Instance: o.Instance}
	if err := announcement.Validate(); err != nil {
		return nil, Unusable{err}
	}
	o.Due = o.Received
	if s.usesClass(o.SOPClassUID) {
		o.Due = o.Received.Add(handlingTime)
	}
	return o, restriction
}

// checkClaim returns an [Unusable] if a UID that the sender has stated differs from that in the object.
func checkClaim(claim, actual event.Instance) error {
	for _, uid := range []struct{ name, claimed, actual string }{
		{"Study Instance", claim.StudyInstanceUID, actual.StudyInstanceUID},
		{"SOP Instance", claim.SOPInstanceUID, actual.SOPInstanceUID},
		{"SOP Class", claim.SOPClassUID, actual.SOPClassUID},
	} {
		if uid.claimed != "" && uid.claimed != uid.actual {
			return Unusable{fmt.Errorf("the %s UID differs from that of the request", uid.name)}
		}
	}
	return nil
}
