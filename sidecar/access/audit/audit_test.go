package audit

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

func open(t testing.TB) (*Log, *store.Store) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "akin.db"))
	if err != nil {
		t.Fatal(err)
	}
	l := Open(db, Settings{}, slog.New(slog.DiscardHandler))
	t.Cleanup(func() {
		_ = l.Close()
		_ = db.Close()
	})
	return l, db
}

// entry returns the nth entry of a test, with images of patients who are scattered over the index.
func entry(n, images int) *record.AuditEntry {
	const prime, patients = 7919, 100_000
	e := &record.AuditEntry{
		At:        time.Now(),
		Caller:    "viewer",
		Via:       "token",
		Address:   "192.0.2.1",
		Operation: "similar",
		Target:    fmt.Sprint(n),
		Status:    200,
	}
	for i := range images {
		patient := (n*images + i) * prime % patients
		e.Images = append(e.Images, record.AuditImage{
			Archive:        "main",
			Kind:           record.Radiograph,
			Issuer:         "main",
			PatientID:      fmt.Sprint(patient),
			SOPInstanceUID: fmt.Sprintf("2.25.%039d", patient),
		})
	}
	return e
}

func TestNoEntryIsLostOrDoubledAmongConcurrentWriters(t *testing.T) {
	const writers, each = 4, 2 * batchSize
	l, db := open(t)
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			for n := range each {
				e := entry(w*each+n, 1)
				// Some entries are written first and added later, as that of a change is.
				if n%150 == 0 {
					if err := l.Write(e); err != nil {
						t.Error(err)
					}
				}
				l.Add(e)
			}
		})
	}
	running.Wait()
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	entries, err := db.Audit(t.Context(), record.AuditSelection{}, 2*writers*each)
	whole := map[string]bool{}
	for _, e := range entries {
		if len(e.Images) == 1 {
			whole[e.Target] = true
		}
	}
	if err != nil || len(entries) != writers*each || len(whole) != writers*each {
		t.Errorf("%d entries, %d of them whole and distinct; %v", len(entries), len(whole), err)
	}
}

func TestADeadDatabaseStopsRequestsBeforeMemoryFills(t *testing.T) {
	l, db := open(t)
	db.Close()
	e := entry(0, 0)
	for n := 0; l.Check() == nil; n++ {
		l.Add(e)
		if n > maxWaiting {
			t.Fatal("no limit")
		}
	}
}

// BenchmarkSearchEntry is the work in the background for a search with ten results.
func BenchmarkSearchEntry(b *testing.B) {
	l, _ := open(b)
	for n := 0; b.Loop(); n++ {
		l.Add(entry(n, 11))
		if n%batchSize == batchSize-1 {
			if err := l.Flush(); err != nil {
				b.Fatal(err)
			}
		}
	}
}
