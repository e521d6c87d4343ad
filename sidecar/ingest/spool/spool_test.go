package spool

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// These are the SOP classes of a radiograph, and of an image that Akin has no use for.
const (
	cr = "1.2.840.10008.5.1.4.1.1.1"
	ct = "1.2.840.10008.5.1.4.1.1.2"
)

// faultyShelf is a shelf of a terabyte. A test chooses how much of it is free, and whether writing fails.
type faultyShelf struct {
	Shelf
	free  int64
	fault error
}

func (s *faultyShelf) Room() (free, total int64) { return s.free, 1 << 40 }

func (s *faultyShelf) Write(ctx context.Context, name string, content io.Reader) error {
	if s.fault != nil {
		content = io.MultiReader(io.LimitReader(content, 100), iotest.ErrReader(s.fault))
	}
	return s.Shelf.Write(ctx, name, content)
}

type fixture struct {
	*testing.T
	*Spool
	medium *faultyShelf
	parts  Parts
}

func newFixture(t *testing.T) *fixture {
	cfg := config.Default()
	cfg.Data = t.TempDir()
	if err := cfg.Complete("."); err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(t.Context(), filepath.Join(cfg.Data, "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	medium := &faultyShelf{Shelf: Disk(cfg.Data), free: 1 << 40}
	parts := Parts{
		Config:  cfg,
		Store:   db,
		Shelf:   medium,
		Signals: background.Signals{},
		Log:     slog.New(slog.DiscardHandler),
	}
	return &fixture{T: t, Spool: New(parts), medium: medium, parts: parts}
}

func object(class, uid, patient string, size int) []byte {
	var ds dicomio.Dataset
	for t, value := range map[tag.Tag]any{
		tag.SOPClassUID:       class,
		tag.SOPInstanceUID:    uid,
		tag.StudyInstanceUID:  "1",
		tag.SeriesInstanceUID: "2",
		tag.PatientID:         patient,
		tag.PixelData:         make([]byte, size),
	} {
		ds.Set(t, value)
	}
	file, _ := dicomio.Encode(ds)
	return file
}

func (f *fixture) push(file []byte, claim event.Instance, want dimse.Status) {
	f.Helper()
	_, err := f.Take(f.Context(), Push{Archive: config.Received, File: bytes.NewReader(file), Claim: claim})
	got := dimse.Success
	if err != nil {
		got = Status(err).Status
	}
	if got != want {
		f.Fatalf("got %v, want %v", err, want)
	}
}

func (f *fixture) checkFiles(want int) {
	f.Helper()
	files, _ := filepath.Glob(filepath.Join(f.cfg.Data, FolderName, "*", "*"))
	if len(files) != want {
		f.Fatalf("the spool has %q, want %d files", files, want)
	}
}

func TestCrashBeforeTheRecordLosesNothing(t *testing.T) {
	f := newFixture(t)
	latest := object(cr, "3", "corrected", 2)
	f.push(object(cr, "3", "first", 2), event.Instance{}, dimse.Success)
	f.push(latest, event.Instance{}, dimse.Success)
	for _, leftover := range []string{".partial-1", "0000000000000001.dcm"} {
		testrig.WriteFile(t, filepath.Join(f.cfg.Data, FolderName, config.Received), leftover, latest[:200])
	}
	f.Spool = New(f.parts)
	err := f.Record(t.Context())
	waiting, _ := f.db.UnannouncedOriginals(t.Context(), config.Received)
	got, _ := f.Fetch(t.Context(), config.Received, "3")
	used := f.usedBytes.Load()
	if err != nil || len(waiting) != 1 || !bytes.Equal(got, latest) || used != int64(len(latest)) {
		t.Fatalf("%v; %d wait, %d bytes fetched, %d used", err, len(waiting), len(got), used)
	}
	f.checkFiles(1)
}

func TestUnusableObjectIsRefusedAndLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.cfg.DICOM.MaxObjectMB = 1
	sound := object(cr, "3", "P", 100)
	notDICOM := []byte(strings.Repeat("text", 99))
	truncated := sound[:len(sound)-10]
	badUID := object(cr, "../3", "P", 2)
	tooLarge := object(cr, "3", "P", 1<<20)
	for _, file := range [][]byte{nil, notDICOM, truncated, badUID, tooLarge} {
		f.push(file, event.Instance{}, dimse.CannotUnderstand)
	}
	f.push(sound, event.Instance{SOPInstanceUID: "4"}, dimse.CannotUnderstand)
	f.checkFiles(0)
}

func TestFullSpoolRefusesAndRecovers(t *testing.T) {
	f := newFixture(t)
	none := event.Instance{}
	f.medium.free = 1 << 20
	f.push(object(cr, "1", "P", 2), none, dimse.OutOfResources)
	f.medium.free = 1 << 30
	f.medium.fault = syscall.ENOSPC
	f.push(object(cr, "1", "P", 2), none, dimse.OutOfResources)
	f.medium.fault = nil
	// The last gigabytes of the disk are kept for radiographs.
	f.push(object(ct, "1", "P", 2), none, dimse.OutOfResources)
	f.checkFiles(0)

	f.medium.free = 1 << 40
	f.cfg.DICOM.SpoolMB = 1
	f.push(object(ct, "1", "P", 600<<10), none, dimse.Success)
	// Half of the spool is kept for radiographs too.
	f.push(object(ct, "2", "P", 2), none, dimse.OutOfResources)
	f.push(object(cr, "2", "Q", 600<<10), none, dimse.Success)
	f.push(object(cr, "3", "P", 2), none, dimse.OutOfResources)
	if n, err := f.Forget(t.Context(), record.Patient{Issuer: config.Received, ID: "P"}.Key("")); n != 1 || err != nil {
		t.Fatalf("forgot %d: %v", n, err)
	}
	f.checkFiles(1)

	f.cfg.DICOM.Queue = 2
	f.push(object(cr, "3", "P", 2), none, dimse.Success)
	f.push(object(cr, "4", "P", 2), none, dimse.OutOfResources)
	waiting, err := f.db.UnannouncedOriginals(t.Context(), config.Received)
	if err := errors.Join(err, f.db.MarkAnnounced(t.Context(), waiting), f.Record(t.Context())); err != nil {
		t.Fatal(err)
	}
	f.push(object(cr, "4", "P", 2), none, dimse.Success)
}

func TestOriginalOfAnArchiveThatIsNoLongerConfiguredIsForgottenUnderItsIssuer(t *testing.T) {
	f := newFixture(t)
	testrig.WriteFile(t, filepath.Join(f.cfg.Data, FolderName, "former"), "0000000000000001.dcm", object(cr, "3", "P", 2))
	if n, err := f.Forget(t.Context(), record.Patient{Issuer: "former", ID: "P"}.Key("")); n != 1 || err != nil {
		t.Fatalf("forgot %d: %v", n, err)
	}
	f.checkFiles(0)
}
