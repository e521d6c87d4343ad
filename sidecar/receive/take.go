package receive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

const (
	// readingBudget bounds the memory of the objects being checked. A larger one is checked alone.
	readingBudget = 64 << 20
	// handlingTime is how long an original stays for the pipeline to read it, even if the archive has it.
	handlingTime = 10 * time.Minute
)

// Full tells why there is no room for an object now. Its sender should try again later.
type Full string

func (f Full) Error() string { return string(f) }

// Unusable tells why an object will never be taken.
type Unusable struct{ error }

func (u Unusable) Unwrap() error { return u.error }

// Status returns the answer for an error of [Spool.Take]. C-STORE and STOW-RS share the codes.
func Status(err error) *dimse.StatusError {
	if _, bad := errors.AsType[Unusable](err); bad {
		return &dimse.StatusError{Status: dimse.CannotUnderstand, Comment: err.Error()}
	}
	full, _ := errors.AsType[Full](err)
	return &dimse.StatusError{Status: dimse.OutOfResources, Comment: cmp.Or(string(full), "the object could not be written")}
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
func (s *Spool) Take(ctx context.Context, push Push) (o *store.Original, err error) {
	content := &metered{source: push.File, limit: s.cfg.DICOM.MaxObjectMB << 20}
	defer func() {
		if !content.interrupted { // that is the sender's doing, and its connection's to report
			s.note(push.Archive, err)
		}
	}()
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	if err := s.room(push.Claim.SOPClassUID); err != nil {
		return nil, err
	}
	name := s.newName(push.Archive)
	err = s.shelf.Write(ctx, name, content)
	if err == nil {
		o, err = s.inspect(ctx, name, content.size)
	}
	if err == nil {
		err = agree(push.Claim, o.Instance)
	}
	if err == nil && s.cfg.Archives[push.Archive].BuiltIn { // Akin's own folder would keep it for good
		var forgotten bool
		if forgotten, err = s.db.Barred(ctx, store.PatientBar(o.Patient)); forgotten {
			err = Unusable{catalogue.ErrForgotten}
		}
	}
	if err == nil && push.Claim.SOPClassUID == "" {
		err = s.room(o.SOPClassUID)
	}
	if err != nil {
		return o, errors.Join(err, s.shelf.Delete(context.WithoutCancel(ctx), name))
	}
	s.used.Add(o.Size)
	s.mu.Lock()
	s.unrecorded = append(s.unrecorded, o)
	s.mu.Unlock()
	if s.cfg.Clustered() {
		err = s.Record(ctx)
	}
	s.Arrived.Ring()
	return o, err
}

// note logs each unusable object, but a lack of room only when it begins and ends.
func (s *Spool) note(archive string, err error) {
	_, bad := errors.AsType[Unusable](err)
	switch {
	case bad:
		s.log.Warn("a pushed object was refused", "archive", archive, "error", err)
	case s.refusing.Swap(err != nil) == (err != nil):
	case err != nil:
		s.log.Warn("pushed objects are being refused", "archive", archive, "error", err)
	default:
		s.log.Info("pushed objects are taken again")
	}
}

func (s *Spool) ofUse(class string) bool { return s.cfg.Cervigrams.Screen(class) == nil }

// room refuses well before the disk is full, so that the database and NATS can still
// work the spool off. Objects of no use to Akin are refused sooner, and so never crowd out the rest.
func (s *Spool) room(class string) error {
	free, total := s.shelf.Room()
	limit, reserve := s.cfg.DICOM.SpoolMB<<20, min(256<<20, total/20)
	if !s.ofUse(class) {
		limit, reserve = limit/2, min(10<<30, total/5)
	}
	s.mu.Lock()
	queued := int64(len(s.unrecorded)) + s.unannounced.Load()
	s.mu.Unlock()
	switch {
	case free < reserve:
		return Full("the disk is nearly full")
	case s.used.Load() >= limit:
		return Full("the spool is full (dicom.spool_mb)")
	case queued >= s.cfg.DICOM.Queue:
		return Full("too many objects wait for NATS (dicom.queue)")
	}
	return nil
}

// inspect reads the names of an object on the shelf. It decodes no pixels.
func (s *Spool) inspect(ctx context.Context, name string, size int64) (*store.Original, error) {
	size = min(size, readingBudget)
	if err := s.reading.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer s.reading.Release(size)
	o := &store.Original{Archive: path.Dir(name), Name: name, Received: time.Now()}
	if err := s.shelf.View(ctx, name, func(data []byte) error {
		object, err := dicomio.Parse(data)
		if err != nil {
			return Unusable{err}
		}
		o.Instance, o.Size = intake.Name(object.Dataset), int64(len(data))
		o.Patient = catalogue.PatientOf(s.cfg, o.Archive, object.Dataset)
		return nil
	}); err != nil {
		return nil, err
	}
	if err := (event.Event{Kind: event.Stored, Instance: o.Instance}).Validate(); err != nil {
		return nil, Unusable{err}
	}
	if o.Due = o.Received; s.ofUse(o.SOPClassUID) {
		o.Due = o.Received.Add(handlingTime)
	}
	return o, nil
}

func agree(claim, is event.Instance) error {
	for name, uids := range map[string][2]string{
		"Study Instance": {claim.StudyInstanceUID, is.StudyInstanceUID},
		"SOP Instance":   {claim.SOPInstanceUID, is.SOPInstanceUID},
		"SOP Class":      {claim.SOPClassUID, is.SOPClassUID},
	} {
		if uids[0] != "" && uids[0] != uids[1] {
			return Unusable{fmt.Errorf("the %s UID differs from that of the request", name)}
		}
	}
	return nil
}

// metered counts what is read, and refuses more than a limit.
type metered struct {
	source      io.Reader
	size, limit int64
	interrupted bool
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	m.interrupted = err != nil && !errors.Is(err, io.EOF)
	if m.size += int64(n); m.size > m.limit {
		return 0, Unusable{fmt.Errorf("the object is larger than dicom.max_object_mb, %d", m.limit>>20)}
	}
	return n, err
}

var buffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// WriteTo gives [io.Copy] a buffer that takes an eighth of the system calls.
func (m *metered) WriteTo(w io.Writer) (int64, error) {
	buffer := buffers.Get().(*[256 << 10]byte)
	defer buffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{m}, buffer[:])
}
