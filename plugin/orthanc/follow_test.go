package orthanc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

// logOf makes a change log from entries such as "3b", which is change number 3 at the time b.
// Each is the arrival of an instance that has the entry as its ID.
func logOf(entries string) orthanc.Feed {
	var log []orthanc.Change
	var last int64
	for entry := range strings.FieldsSeq(entries) {
		last = int64(entry[0] - '0')
		log = append(log, orthanc.Change{Seq: last, ChangeType: "NewInstance", ID: entry, Date: entry[1:]})
	}
	return orthanc.Feed{Get: func(_ context.Context, path string) ([]byte, error) {
		if !strings.HasPrefix(path, "/changes") {
			return json.Marshal(map[string]string{"ID": strings.TrimPrefix(path, "/instances/")})
		}
		page := log[max(len(log)-1, 0):]
		var since int64
		var limit int
		if _, err := fmt.Sscanf(path, "/changes?since=%d&limit=%d", &since, &limit); err == nil {
			page = slices.DeleteFunc(slices.Clone(log), func(c orthanc.Change) bool { return c.Seq <= since })
			page = page[:min(len(page), limit)]
		}
		return json.Marshal(map[string]any{"Changes": page, "Last": last})
	}}
}

func TestFollowGoesOnWithWhatIsNewInAnyLog(t *testing.T) {
	const first = "1a 2a 3b 4c"
	for _, c := range []struct {
		name string
		// logs are what Orthanc has in turn, after the first.
		logs     []string
		want     string
		replaced bool
	}{
		{name: "grown", logs: []string{"1a 2a 3b 4c 5c 6d"}, want: "5c 6d"},
		{name: "last ones deleted", logs: []string{"1a 2a 5c"}, want: "5c"},
		{name: "cleared", logs: []string{"5c"}, want: "5c"},
		{name: "restored", logs: []string{"1a 2a", "1a 2a 3d"}, want: "3d", replaced: true},
		{name: "restored and level", logs: []string{"1a 2a 3d 4d"}, want: "3d 4d", replaced: true},
		{name: "restored and past", logs: []string{"1a 2a 3d 4d 5e"}, want: "3d 4d 5e", replaced: true},
		{name: "restored, past and deleted", logs: []string{"1a 3d 5e"}, want: "3d 5e", replaced: true},
		{name: "an older and longer log", logs: []string{"1a 2a 3a 4a 5a 6b 7d"}, want: "7d", replaced: true},
		{name: "empty for a while", logs: []string{"", first + " 5d"}, want: "5d", replaced: true},
		{name: "another for a while", logs: []string{"1d", first + " 5e"}, want: "1d 5e", replaced: true},
	} {
		bookmark, err := logOf(first).BookmarkAtEnd(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		replaced := false
		for _, log := range c.logs {
			// The second reading of the same log must find nothing.
			for range 2 {
				progress, err := logOf(log).Follow(t.Context(), bookmark)
				if err != nil {
					t.Fatal(err)
				}
				for _, instance := range progress.Stored {
					got = append(got, instance.ArchiveID)
				}
				replaced = replaced || progress.Replaced
				bookmark = progress.Bookmark
			}
		}
		if strings.Join(got, " ") != c.want || replaced != c.replaced {
			t.Errorf("%s: got %q, and replaced is %t", c.name, got, replaced)
		}
	}
}

func TestFollowTakesABareNumberForABookmark(t *testing.T) {
	progress, err := logOf("1a 2a 3a").Follow(t.Context(), orthanc.Bookmark{Seq: 2})
	if err != nil || len(progress.Stored) != 1 || progress.Replaced {
		t.Errorf("got %+v, %v", progress, err)
	}
}

func TestADeletionOrAClearedLogIsNoRestore(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	feed := feedOf(pacs)
	store(t, pacs, "kept", "CR")
	deleted := store(t, pacs, "deleted", "CR")
	bookmark, err := feed.BookmarkAtEnd(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want ...event.Instance) {
		t.Helper()
		progress, err := feed.Follow(t.Context(), bookmark)
		if err != nil || progress.Replaced || !slices.Equal(progress.Stored, want) {
			t.Fatalf("got %+v, %v", progress, err)
		}
		bookmark = progress.Bookmark
	}
	for _, path := range []string{"/instances/" + deleted.ArchiveID, "/changes"} {
		pacs.Do(http.MethodDelete, path, nil, nil)
		expect()
		expect(store(t, pacs, "next", "CR"))
	}
}
