package orthanc_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

// reader reads one page of a log, as the poller or the plugin does, with all its gaps due.
type reader func(orthanc.Feed) (stored []event.Instance, gaps []orthanc.Gap, err error)

// afterRestart returns what was stored as JSON, with its gaps due for a look.
func afterRestart(t *testing.T, bookmark orthanc.Bookmark) (loaded orthanc.Bookmark) {
	text, _ := json.Marshal(bookmark)
	if err := json.Unmarshal(text, &loaded); err != nil {
		t.Fatal(err)
	}
	for i := range loaded.Gaps {
		loaded.Gaps[i].Due = 0
	}
	return loaded
}

func readers(t *testing.T) map[string]reader {
	var ofPoller, ofPlugin orthanc.Bookmark
	return map[string]reader{
		"Follow": func(feed orthanc.Feed) ([]event.Instance, []orthanc.Gap, error) {
			progress, err := feed.Follow(t.Context(), ofPoller)
			ofPoller = afterRestart(t, progress.Bookmark)
			return progress.Stored, ofPoller.Gaps, err
		},
		"Next": func(feed orthanc.Feed) ([]event.Instance, []orthanc.Gap, error) {
			page, err := feed.Next(t.Context(), ofPlugin.Seq, ofPlugin.Gaps...)
			ofPlugin = afterRestart(t, orthanc.Bookmark{Seq: page.Cursor, Gaps: page.Gaps})
			return page.Stored, page.Gaps, err
		},
	}
}

func TestAChangeThatCommitsLateIsToldOnceAndHoldsUpNoOther(t *testing.T) {
	steps := []struct{ log, want string }{
		{log: "1a 5a 7a", want: "1a 5a 7a"},
		{log: "1a 3a 5a 7a 9a", want: "3a 9a"},
		{log: "1a 3a 5a 7a 9a", want: ""},
		{log: "1a 2a 3a 4a 5a 7a 8a 9a", want: "2a 4a 8a"},
	}
	for name, read := range readers(t) {
		for _, step := range steps {
			stored, _, err := read(logOf(step.log))
			var got []string
			for _, instance := range stored {
				got = append(got, instance.ArchiveID)
			}
			if strings.Join(got, " ") != step.want || err != nil {
				t.Errorf("%s of %q: got %q, %v", name, step.log, got, err)
			}
		}
	}
}

func TestAGapThatNeverFillsIsForgotten(t *testing.T) {
	for name, read := range readers(t) {
		var gaps []orthanc.Gap
		for range 20 {
			_, gaps, _ = read(logOf("1a 3a"))
		}
		if len(gaps) > 0 {
			t.Errorf("%s keeps %+v", name, gaps)
		}
	}
}
