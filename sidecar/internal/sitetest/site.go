// Package sitetest puts the sidecar's rules together round SQLite and an archive in memory, for quick tests.
// Nothing runs in the background, so a test decides when each step happens.
package sitetest

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/radiographs/rankings"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// ArchiveName is the name of the site's one archive, which takes reports.
const ArchiveName = "main"

// Site is an installation without a model.
type Site struct {
	testing.TB
	Config      *config.Config
	Store       *store.Store
	Outbox      *outbox.Outbox
	Catalogue   *catalogue.Catalogue
	Radiographs *radiographs.Radiographs
	Cervigrams  *cervigrams.Cervigrams
	Learner     *learning.Learner
	Rankings    *rankings.Rankings
	Spool       *spool.Spool
	Ingest      *ingest.Ingest
	Lane        *ingest.Lane
	Archive     *Archive

	// deliveryClock is how far ahead of the present [Site.Deliver] has gone.
	deliveryClock time.Duration
}

// New returns an empty site that lasts as long as a test.
func New(t testing.TB) *Site {
	cfg := config.Default()
	cfg.Data = t.TempDir()
	cfg.Learning.MinImages = 20
	cfg.Archives = map[string]*config.Archive{ArchiveName: {Kind: config.Folder, Path: t.TempDir(), WriteReports: true}}
	s := &Site{TB: t, Config: cfg, Archive: new(Archive)}
	s.Must(cfg.Complete("."))

	db, err := store.Open(t.Context(), filepath.Join(cfg.Data, store.FileName))
	s.Must(err)
	t.Cleanup(func() { db.Close() })
	s.Store = db

	log := slog.New(slog.DiscardHandler)
	signals := background.Signals{}
	priority := background.NewPriority(config.Cores)
	blobs := blob.Folder(cfg.Data)
	s.Outbox = outbox.New(cfg.Archives, db, signals)
	s.Catalogue = catalogue.New(catalogue.Parts{
		Config: cfg, Store: db, Blobs: blobs, Outbox: s.Outbox, Priority: priority, Log: log,
	})
	s.Cervigrams = cervigrams.Register(s.Catalogue, db)
	s.Radiographs = radiographs.Register(radiographs.Parts{
		Catalogue: s.Catalogue, Store: db, Outbox: s.Outbox, Priority: priority,
		Index:     radiographs.IndexInMemory(s.Catalogue, db),
		Hierarchy: irma.Builtin(), Labeller: new(header.Labeller), ReportThreshold: cfg.ReportThreshold,
	})
	s.Rankings = rankings.New(rankings.Parts{
		Catalogue: s.Catalogue, Radiographs: s.Radiographs, Store: db, Priority: priority, Log: log,
	})
	s.Learner, err = learning.Open(t.Context(), learning.Parts{
		Config: cfg, Catalogue: s.Catalogue, Radiographs: s.Radiographs, Store: db, Blobs: blobs,
		Priority: priority, Log: log,
	})
	s.Must(err)

	s.Spool = spool.New(spool.Parts{Config: cfg, Store: db, Shelf: spool.Disk(cfg.Data), Signals: signals, Log: log})
	s.Ingest = ingest.New(ingest.Parts{
		Config: cfg, Catalogue: s.Catalogue, Drawings: s.Cervigrams, Store: db, Spool: s.Spool, Outbox: s.Outbox,
		Priority: priority, Signals: signals, Log: log,
	}, []*archive.Link{archive.NewLink(s.Archive, cfg.Archives[ArchiveName], log)})
	s.Lane = s.Ingest.Lane(ArchiveName)
	return s
}

// Must ends the test if there is an error.
func (s *Site) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Changed is [Site.Must] for a call that changes an image, and returns its new record.
func (s *Site) Changed(i *record.Instance, err error) *record.Instance {
	s.Helper()
	s.Must(err)
	return i
}

// Find returns the record of an image, or nil.
func (s *Site) Find(uid string) *record.Instance {
	s.Helper()
	i, err := s.Catalogue.Get(s.Context(), ArchiveName, uid)
	if !errors.Is(err, record.ErrNotFound) {
		s.Must(err)
	}
	return i
}

// Reconcile compares the catalogue with the archive, and believes what it says.
func (s *Site) Reconcile() ingest.Reconciliation {
	s.Helper()
	result, err := s.Lane.Reconciler.Reconcile(s.Context(), true)
	s.Must(err)
	return result
}

// DueReports returns the reports that wait to be sent.
func (s *Site) DueReports() []*record.Report {
	s.Helper()
	due, err := s.Store.DueReports(s.Context(), ArchiveName, time.Now().Add(time.Hour))
	s.Must(err)
	return due
}

// SendReports makes one attempt to send each report that waits.
func (s *Site) SendReports() {
	s.Helper()
	deliveries, err := s.Outbox.ReportsTo(s.Lane.Link, s.Lane.Reports).Due(s.Context(), time.Now().Add(time.Hour))
	s.Must(err)
	for _, deliver := range deliveries {
		s.Must(deliver(s.Context()))
	}
}

// Deliver makes one attempt to send each delivery that waits for a destination, unless one ends in an outage.
// Each call is an hour later than the last, as far as the retries can tell.
func (s *Site) Deliver(to outbox.Destination) {
	s.Helper()
	s.deliveryClock += time.Hour
	s.Must(s.Outbox.DeliverDue(s.Context(), to, time.Now().Add(s.deliveryClock), slog.New(slog.DiscardHandler)))
}
