package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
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

	name := s.newName(push.Archive)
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
		return nil, err
	}
	if err := checkClaim(push.Claim, o.Instance); err != nil {
		return o, err
	}
	// The built-in archive is Akin's own folder, which would keep a forgotten patient's object permanently.
	if s.cfg.Archives[push.Archive].BuiltIn {
		forgotten, err := s.db.Blocked(ctx, record.ForgottenPatient(o.Patient))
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

// inspect reads the UIDs and the patient of an object on the shelf. It decodes no pixels.
func (s *Spool) inspect(ctx context.Context, name string, size int64) (*record.Original, error) {
	size = min(size, maxParsingBytes)
	if err := s.parsingBytes.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer s.parsingBytes.Release(size)

	o := &record.Original{Archive: path.Dir(name), Name: name, Received: time.Now()}
	err := s.shelf.View(ctx, name, func(data []byte) error {
		object, err := dicomio.Parse(data)
		if err != nil {
			return Unusable{err}
		}
		o.Instance = intake.Name(object.Dataset)
		o.Size = int64(len(data))
		patient := s.cfg.PatientIn(o.Archive, intake.Patient(object.Dataset))
		o.Patient = patient.Key(o.StudyInstanceUID)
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
	return o, nil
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
