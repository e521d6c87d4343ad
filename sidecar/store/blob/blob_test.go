package blob

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhatAKilledPutHasLeftGoesWithTheNextPutOrDelete(t *testing.T) {
	const name = "picture.png"
	folder := Folder(t.TempDir())
	leavePartial := func() {
		if err := os.WriteFile(folder.partialPath(name), []byte("a longer, older picture"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expectFiles := func(want int) {
		t.Helper()
		if files, _ := filepath.Glob(filepath.Join(string(folder), "*")); len(files) != want {
			t.Errorf("the folder has %q, want %d files", files, want)
		}
	}

	leavePartial()
	if err := folder.Put(t.Context(), name, []byte("picture")); err != nil {
		t.Fatal(err)
	}
	if got, err := folder.Get(t.Context(), name); string(got) != "picture" {
		t.Errorf("got %q, %v", got, err)
	}
	expectFiles(1)

	leavePartial()
	if err := folder.Delete(t.Context(), name); err != nil {
		t.Fatal(err)
	}
	expectFiles(0)
}
