package archive

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

func newNotes(t *testing.T) store.Notes {
	t.Helper()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), store.FileName))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db.Notes("test")
}

// pollTwice returns the UIDs of the arrivals that two polls tell of, and whether they tell of unseen instances.
func pollTwice(t *testing.T, feed Feed) (arrivals []string, unseen bool) {
	for range 2 {
		// A poll that fails for one study has still delivered the rest.
		_, _ = feed.Poll(t.Context(), func(changes Changes) error {
			for _, i := range changes.Stored {
				arrivals = append(arrivals, i.SOPInstanceUID)
			}
			unseen = unseen || changes.Unseen
			return nil
		})
	}
	return arrivals, unseen
}

func TestAStudyThatCouldNotBeListedAtFirstContactIsNoArrivalLater(t *testing.T) {
	today := time.Now().Format(dateLayout)
	pacs := &cappedArchive{limit: maxMatches, rows: []attributes{row(1, 1, "P", today)}}
	failing := true
	find := func(ctx context.Context, level dimse.Level, keys attributes) ([]attributes, bool, error) {
		if failing && level == dimse.Image {
			return nil, false, &dimse.StatusError{Status: dimse.ProcessingFailure}
		}
		return pacs.find(ctx, level, keys)
	}
	cfg := &config.Archive{PollDays: 7, PollEvery: &config.Duration{Duration: time.Hour}}
	feed := &poller{lister: &queryLister{find: find}, notes: newNotes(t), cfg: cfg}

	pollTwice(t, feed)
	failing = false
	if arrivals, _ := pollTwice(t, feed); arrivals != nil {
		t.Errorf("the old images %v are told as new", arrivals)
	}
	pacs.rows = append(pacs.rows, row(1, 2, "P", today))
	if arrivals, _ := pollTwice(t, feed); !slices.Equal(arrivals, []string{"3.1.2"}) {
		t.Errorf("after a new image the arrivals are %v", arrivals)
	}
}

func TestASubfolderThatWasInaccessibleAtFirstContactHasNoArrivalsLater(t *testing.T) {
	root := t.TempDir()
	notes := newNotes(t)
	restarted := func() *folder { return &folder{root: root, notes: notes} }
	// Unlike a lack of permissions, a link to itself stops even the superuser.
	subfolder := filepath.Join(root, "2019")
	must(t, os.Symlink(subfolder, subfolder))
	pollTwice(t, restarted())

	must(t, os.Remove(subfolder))
	must(t, os.Mkdir(subfolder, 0o700))
	_, oldFile := newObject(t, "1.1", "CR")
	testrig.WriteFile(t, subfolder, "old.dcm", oldFile)
	beside, file := newObject(t, "1.2", "CR")
	testrig.WriteFile(t, root, "beside.dcm", file)
	arrivals, unseen := pollTwice(t, restarted())
	if !slices.Equal(arrivals, []string{beside.SOPInstanceUID}) || !unseen {
		t.Errorf("once it is accessible, the arrivals are %v, and unseen is %t", arrivals, unseen)
	}

	within, file := newObject(t, "1.3", "CR")
	testrig.WriteFile(t, subfolder, "new.dcm", file)
	arrivals, unseen = pollTwice(t, restarted())
	if !slices.Equal(arrivals, []string{within.SOPInstanceUID}) || unseen {
		t.Errorf("after a new file, the arrivals are %v, and unseen is %t", arrivals, unseen)
	}
}
