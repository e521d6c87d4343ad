// Package spool keeps the objects that are pushed to Akin, until their archive is seen to hold them.
//
// A sender is told of success once its object is durable on a [Shelf]. That alone is enough to lose nothing. The
// database learns of arrivals later, many in one commit, and after a crash it learns of them from the shelf itself.
package spool

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Spool holds the pushed originals of all archives. Its methods are safe for concurrent use.
type Spool struct {
	// Arrived is raised for each object that is taken.
	Arrived *background.Signal

	cfg    *config.Config
	db     *store.Store
	shelf  Shelf
	shared bool
	log    *slog.Logger

	// parsingBytes counts the bytes that are in memory to be parsed.
	parsingBytes *semaphore.Weighted
	// usedBytes is the size of all objects on the shelf.
	usedBytes atomic.Int64
	// unannounced is how many recorded objects wait for NATS to take their event, as last counted in the database.
	unannounced atomic.Int64
	// refusing tells that the last push failed through no fault of its object.
	refusing atomic.Bool

	// opening guards opened.
	opening sync.Mutex
	opened  bool

	// recording lets one call at a time add records to the database, or remove them.
	recording sync.Mutex

	// mu guards the fields below it.
	mu sync.Mutex
	// unrecorded has the objects that are on the shelf, and not yet in the database.
	unrecorded []*record.Original
	lastStamp  int64
}

// Parts is what a spool works with.
type Parts struct {
	Config *config.Config
	Store  *store.Store
	Shelf  Shelf
	// Shared tells that other processes write to the shelf too.
	Shared  bool
	Signals background.Signals
	Log     *slog.Logger
}

// New returns a spool, without touching the shelf.
func New(parts Parts) *Spool {
	return &Spool{
		Arrived:      parts.Signals.Named("arrivals"),
		cfg:          parts.Config,
		db:           parts.Store,
		shelf:        parts.Shelf,
		shared:       parts.Shared,
		log:          parts.Log,
		parsingBytes: semaphore.NewWeighted(maxParsingBytes),
	}
}

// addUnrecorded queues objects for the next call of [Spool.Record].
func (s *Spool) addUnrecorded(originals ...*record.Original) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unrecorded = append(s.unrecorded, originals...)
}

// Record puts all arrivals so far in the database, in one commit.
func (s *Spool) Record(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	s.recording.Lock()
	defer s.recording.Unlock()

	s.mu.Lock()
	arrivals := slices.Clone(s.unrecorded)
	s.mu.Unlock()
	if len(arrivals) == 0 {
		return s.recountQueue(ctx, 0)
	}

	var repeats []*record.Original
	err := s.db.Update(ctx, func(tx *store.Tx) error {
		for _, arrival := range arrivals {
			repeated, err := tx.AddOriginal(ctx, arrival)
			if err != nil {
				return err
			}
			if repeated {
				repeats = append(repeats, arrival)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	for _, arrival := range repeats {
		err = errors.Join(err, s.dropNeedless(ctx, arrival))
	}
	return errors.Join(err, s.recountQueue(ctx, len(arrivals)))
}

// recountQueue counts the objects that wait for NATS, and drops the first few of s.unrecorded, which have just been
// recorded. It changes both under one lock, so that [Spool.queueLength] counts each object once.
func (s *Spool) recountQueue(ctx context.Context, recorded int) error {
	unannounced, err := s.db.CountUnannounced(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unrecorded = slices.Delete(s.unrecorded, 0, recorded)
	if err != nil {
		return err
	}
	s.unannounced.Store(unannounced)
	return nil
}

// queueLength returns how many objects wait for NATS to take their event, whether they are recorded or not.
func (s *Spool) queueLength() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int64(len(s.unrecorded)) + s.unannounced.Load()
}

// Fetch returns the original that stands in for an instance while the archive lacks it, or [record.ErrNotFound].
func (s *Spool) Fetch(ctx context.Context, archive, uid string) ([]byte, error) {
	// A later arrival may replace the file between the look-up and the read. So if the file is missing, look again,
	// and give up only when the record still names the same file.
	missing := ""
	for {
		o, err := s.standIn(ctx, archive, uid)
		if err != nil {
			return nil, err
		}
		if o.Name == missing {
			return nil, record.ErrNotFound
		}
		data, err := s.Read(ctx, o)
		if !errors.Is(err, record.ErrNotFound) {
			return data, err
		}
		missing = o.Name
	}
}

// Read returns the file of one original, or [record.ErrNotFound] if that has been released.
func (s *Spool) Read(ctx context.Context, o *record.Original) ([]byte, error) {
	data, err := s.shelf.Get(ctx, o.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, record.ErrNotFound
	}
	return data, err
}

// Location tells an operator where the file of an original is.
func (s *Spool) Location(o *record.Original) string {
	if s.shared {
		return o.Name + " in the NATS bucket akin-spool"
	}
	return FolderName + "/" + o.Name + " in the data folder"
}

// Release drops an original. The file goes first, since a file without a record would be recovered as a new arrival.
func (s *Spool) Release(ctx context.Context, o *record.Original) error {
	s.recording.Lock()
	defer s.recording.Unlock()
	return s.release(ctx, o)
}

// release is [Spool.Release] for a caller that has locked s.recording.
func (s *Spool) release(ctx context.Context, o *record.Original) error {
	if err := s.shelf.Delete(ctx, o.Name); err != nil {
		return err
	}
	found, err := s.db.RemoveOriginal(ctx, o.Name)
	if found && err == nil {
		s.usedBytes.Add(-o.Size)
	}
	return err
}

// Forget drops the originals of a patient, given by [record.Patient.Key], and returns how many there were.
// Withdraw the patient's reports first: they wait only as long as their originals are here.
func (s *Spool) Forget(ctx context.Context, patient string) (int, error) {
	if err := s.recordEverything(ctx); err != nil {
		return 0, err
	}
	originals, err := s.db.OriginalsOf(ctx, patient)
	if err != nil {
		return 0, err
	}
	for n, o := range originals {
		if err := s.Release(ctx, o); err != nil {
			return n, err
		}
	}
	// Record counts the queue again, which has become shorter.
	return len(originals), s.Record(ctx)
}

// recordEverything makes sure that every object on the shelf has a record, including those that other nodes wrote.
func (s *Spool) recordEverything(ctx context.Context) error {
	if s.shared {
		return s.Sweep(ctx, time.Now())
	}
	return s.Record(ctx)
}
