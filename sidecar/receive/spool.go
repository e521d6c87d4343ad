// Package receive keeps the objects that are pushed to Akin, until their archive is seen to hold them.
//
// A sender is told of success once its object is durable on a [Shelf]. That alone
// is enough to lose nothing: the database learns of arrivals later, many in one
// commit, and after a crash from the shelf itself.
package receive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// Spool holds the pushed originals of all archives. Its methods are safe for concurrent use.
type Spool struct {
	// Arrived rings for each object that is taken.
	Arrived catalogue.Bell

	cfg   *config.Config
	db    *store.Store
	shelf Shelf
	log   *slog.Logger

	reading     *semaphore.Weighted // the bytes that are in memory to be checked
	used        atomic.Int64        // the bytes on the shelf
	unannounced atomic.Int64        // as last counted in the database
	refusing    atomic.Bool

	opening sync.Mutex
	opened  bool

	recording sync.Mutex

	mu         sync.Mutex
	unrecorded []*store.Original
	lastStamp  int64
}

// New returns a spool, without touching the shelf.
func New(cfg *config.Config, db *store.Store, shelf Shelf, log *slog.Logger) *Spool {
	return &Spool{cfg: cfg, db: db, shelf: shelf, log: log, reading: semaphore.NewWeighted(readingBudget)}
}

// A name is ARCHIVE/STAMP.dcm. The stamp is the time of arrival, but always grows, even if the clock is set back.
// Its last digits are random, to keep the names of two nodes apart.
const nameFormat = "%016x.dcm"

func (s *Spool) newName(archive string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastStamp = max(s.lastStamp+1, time.Now().Truncate(time.Millisecond).Add(-rand.N(time.Millisecond)).UnixNano())
	return archive + "/" + fmt.Sprintf(nameFormat, s.lastStamp)
}

// open takes up, once, what an earlier process has left on the shelf. In a cluster, [Spool.Sweep] does.
func (s *Spool) open(ctx context.Context) error {
	if s.cfg.Clustered() {
		return s.measure(ctx)
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.opened {
		return nil
	}
	found, used, lastStamp, err := s.survey(ctx, math.MaxInt64)
	if err != nil {
		return err
	}
	s.used.Store(used)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unrecorded, s.lastStamp, s.opened = found, lastStamp, true
	return nil
}

// survey finds the objects up to a stamp that have no record. It counts them and the recorded ones in used.
func (s *Spool) survey(ctx context.Context, upTo int64) (found []*store.Original, used, lastStamp int64, err error) {
	names, err := s.shelf.Survey(ctx)
	if err != nil {
		return nil, 0, 0, fmt.Errorf("the spool: %w", err)
	}
	recorded, err := s.db.Originals(ctx)
	if err != nil {
		return nil, 0, 0, err
	}
	sizes := map[string]int64{}
	for _, o := range recorded {
		sizes[o.Name], used = o.Size, used+o.Size
	}
	for _, name := range names {
		var stamp int64
		if _, err := fmt.Sscanf(path.Base(name), nameFormat, &stamp); err != nil {
			continue // not Akin's
		}
		if lastStamp = max(lastStamp, stamp); sizes[name] > 0 || stamp > upTo {
			continue
		}
		o, err := s.inspect(ctx, name, 0)
		if _, bad := errors.AsType[Unusable](err); bad { // its sender was never told of success
			err = s.shelf.Delete(ctx, name)
		} else if err == nil {
			found, used = append(found, o), used+o.Size
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // another node may have released it
			return nil, 0, 0, fmt.Errorf("the spool's %s: %w", name, err)
		}
	}
	return found, used, lastStamp, nil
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
		return s.count(ctx, 0)
	}
	var superseded []*store.Original
	if err := s.db.Update(ctx, func(tx *store.Tx) error {
		for _, o := range arrivals {
			if old, err := tx.AddOriginal(ctx, o); err != nil {
				return err
			} else if old != nil {
				superseded = append(superseded, old)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	err := s.count(ctx, len(arrivals))
	for _, old := range superseded {
		s.used.Add(-old.Size)
		err = errors.Join(err, s.shelf.Delete(ctx, old.Name))
	}
	return err
}

// count brings the length of the queue up to date, after so many arrivals have been recorded.
func (s *Spool) count(ctx context.Context, recorded int) error {
	n, err := s.db.CountUnannounced(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unrecorded = slices.Delete(s.unrecorded, 0, recorded); err == nil {
		s.unannounced.Store(n)
	}
	return err
}

// Fetch returns the original of an instance, or [store.ErrNotFound].
func (s *Spool) Fetch(ctx context.Context, archive, uid string) ([]byte, error) {
	for missing := ""; ; { // a later arrival may take the place of the file just looked up
		o, err := s.db.Original(ctx, archive, uid)
		if err != nil {
			return nil, err
		}
		if o.Name == missing {
			return nil, store.ErrNotFound
		}
		if data, err := s.shelf.Get(ctx, o.Name); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
		missing = o.Name
	}
}

// Release drops an original. The file goes first, since one without a record would be taken up again.
func (s *Spool) Release(ctx context.Context, o *store.Original) error {
	s.recording.Lock()
	defer s.recording.Unlock()
	if err := s.shelf.Delete(ctx, o.Name); err != nil {
		return err
	}
	found, err := s.db.RemoveOriginal(ctx, o.Name)
	if found && err == nil {
		s.used.Add(-o.Size)
	}
	return err
}

// Forget drops the originals of a patient, given by [store.Patient.Key], and returns how many there were.
// Withdraw the patient's reports first: they wait only as long as their originals are here.
func (s *Spool) Forget(ctx context.Context, patient string) (int, error) {
	takeUp := s.Record
	if s.cfg.Clustered() {
		takeUp = func(ctx context.Context) error { return s.Sweep(ctx, time.Now()) }
	}
	if err := takeUp(ctx); err != nil {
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
	return len(originals), s.Record(ctx) // which counts the queue anew
}
