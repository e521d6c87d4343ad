package receive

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
	"example.com/akin/sidecar/store"
)

const cr, ct = "1.2.840.10008.5.1.4.1.1.1", "1.2.840.10008.5.1.4.1.1.2"

// cramped is a shelf of a terabyte, of which a test chooses how much is free.
type cramped struct {
	Shelf
	free  int64
	fault error
}

func (c *cramped) Room() (free, total int64) { return c.free, 1 << 40 }

func (c *cramped) Write(ctx context.Context, name string, content io.Reader) error {
	if c.fault != nil {
		content = io.MultiReader(io.LimitReader(content, 100), iotest.ErrReader(c.fault))
	}
	return c.Shelf.Write(ctx, name, content)
}

type fixture struct {
	*testing.T
	*Spool
	medium *cramped
}

func newFixture(t *testing.T) *fixture {
	cfg := config.Default()
	cfg.Data = t.TempDir()
	db, err := store.Open(t.Context(), filepath.Join(cfg.Data, "db"))
	if err = errors.Join(err, cfg.Complete(".")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	medium := &cramped{Shelf: Disk(cfg.Data), free: 1 << 40}
	return &fixture{t, New(cfg, db, medium, slog.New(slog.DiscardHandler)), medium}
}

func object(class, uid, patient string, size int) []byte {
	var ds dicomio.Dataset
	for t, value := range map[tag.Tag]any{
		tag.SOPClassUID: class, tag.SOPInstanceUID: uid, tag.StudyInstanceUID: "1", tag.SeriesInstanceUID: "2",
		tag.PatientID: patient, tag.PixelData: make([]byte, size),
	} {
		ds.Set(t, value)
	}
	file, _ := dicomio.Encode(ds)
	return file
}

func (f *fixture) push(file []byte, claim event.Instance, want dimse.Status) {
	f.Helper()
	_, err := f.Take(f.Context(), Push{Archive: config.Received, File: bytes.NewReader(file), Claim: claim})
	if (err == nil) != (want == dimse.Success) || (err != nil && Status(err).Status != want) {
		f.Fatalf("got %v, want %v", err, want)
	}
}

func (f *fixture) checkFiles(want int) {
	f.Helper()
	if files, _ := filepath.Glob(filepath.Join(f.cfg.Data, FolderName, "*", "*")); len(files) != want {
		f.Fatalf("the spool has %q, want %d files", files, want)
	}
}

func TestCrashBeforeTheRecordLosesNothing(t *testing.T) {
	f, latest := newFixture(t), object(cr, "3", "corrected", 2)
	f.push(object(cr, "3", "first", 2), event.Instance{}, dimse.Success)
	f.push(latest, event.Instance{}, dimse.Success)
	for _, leftover := range []string{".partial-1", "0000000000000001.dcm"} {
		testrig.WriteFile(t, filepath.Join(f.cfg.Data, FolderName, config.Received), leftover, latest[:200])
	}
	f.Spool = New(f.cfg, f.db, f.medium, f.log)
	err := f.Record(t.Context())
	waiting, _ := f.db.UnannouncedOriginals(t.Context(), config.Received)
	if got, _ := f.Fetch(t.Context(), config.Received, "3"); err != nil || len(waiting) != 1 || !bytes.Equal(got, latest) || f.used.Load() != int64(len(latest)) {
		t.Fatalf("%v; %d wait, %d bytes fetched, %d used", err, len(waiting), len(got), f.used.Load())
	}
	f.checkFiles(1)
}

func TestUnusableObjectIsRefusedAndLeavesNothing(t *testing.T) {
	f, sound := newFixture(t), object(cr, "3", "P", 100)
	f.cfg.DICOM.MaxObjectMB = 1
	for _, file := range [][]byte{nil, []byte(strings.Repeat("text", 99)), sound[:len(sound)-10], object(cr, "../3", "P", 2), object(cr, "3", "P", 1<<20)} {
		f.push(file, event.Instance{}, dimse.CannotUnderstand)
	}
	f.push(sound, event.Instance{SOPInstanceUID: "4"}, dimse.CannotUnderstand)
	f.checkFiles(0)
}

func TestFullSpoolRefusesAndRecovers(t *testing.T) {
	f, none := newFixture(t), event.Instance{}
	f.medium.free = 1 << 20
	f.push(object(cr, "1", "P", 2), none, dimse.OutOfResources)
	f.medium.free, f.medium.fault = 1<<30, syscall.ENOSPC
	f.push(object(cr, "1", "P", 2), none, dimse.OutOfResources)
	f.medium.fault = nil
	f.push(object(ct, "1", "P", 2), none, dimse.OutOfResources) // the last gigabytes are for radiographs
	f.checkFiles(0)

	f.medium.free, f.cfg.DICOM.SpoolMB = 1<<40, 1
	f.push(object(ct, "1", "P", 600<<10), none, dimse.Success)
	f.push(object(ct, "2", "P", 2), none, dimse.OutOfResources) // and so is half of the spool
	f.push(object(cr, "2", "Q", 600<<10), none, dimse.Success)
	f.push(object(cr, "3", "P", 2), none, dimse.OutOfResources)
	if n, err := f.Forget(t.Context(), store.Patient{Issuer: config.Received, ID: "P"}.Key("")); n != 1 || err != nil {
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
	if n, err := f.Forget(t.Context(), store.Patient{Issuer: "former", ID: "P"}.Key("")); n != 1 || err != nil {
		t.Fatalf("forgot %d: %v", n, err)
	}
	f.checkFiles(0)
}
