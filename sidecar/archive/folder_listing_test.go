package archive

import (
	"context"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
)

func TestAFolderHoldsAfterARestartWhatARepeatedListingFound(t *testing.T) {
	root, notes := t.TempDir(), newNotes(t)
	image, file := newObject(t, dicomio.NewUID(), "CR")
	testrig.WriteFile(t, root, "image.dcm", file)
	f := &folder{root: root, notes: notes}
	pollTwice(t, f)

	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, _, err := f.List(interrupted, Scope{}, ""); err == nil {
		t.Fatal("the interrupted listing has saved its records")
	}
	_, _, err := f.List(t.Context(), Scope{}, "")
	must(t, err)

	restarted := &folder{root: root, notes: notes}
	if holds, err := restarted.Holds(t.Context(), image); !holds || err != nil {
		t.Errorf("got %t, %v", holds, err)
	}
}

func TestAFolderTellsHowFarItsListingHasCome(t *testing.T) {
	f := &folder{files: map[string]fileRecord{"a": {}, "b": {}, "c": {}, "d": {}}}
	for cursor, want := range map[string]float64{"a": 0.25, "d": 1} {
		if share, err := f.ShareBefore(t.Context(), cursor); share != want || err != nil {
			t.Errorf("at %q the share is %g, %v; want %g", cursor, share, err, want)
		}
	}
}
