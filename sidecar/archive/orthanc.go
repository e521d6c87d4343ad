package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// orthancArchive is a DICOMweb archive that is polled and listed through Orthanc's own REST API.
type orthancArchive struct {
	dicomwebArchive
	restURL string
	feed    orthanc.Feed
	notes   store.Notes
	tally   *instanceTally
}

const (
	// orthancPause is the wait after a poll that found no change.
	orthancPause = 100 * time.Millisecond
	// orthancBookmarkNote is the key of the note that holds the place in Orthanc's log of changes.
	orthancBookmarkNote = "bookmark"
	// orthancCursorNote is the key under which a data folder may hold that place as a bare number.
	orthancCursorNote = "cursor"
)

func newOrthanc(cfg *config.Archive, notes store.Notes) orthancArchive {
	o := orthancArchive{
		dicomwebArchive: newDICOMwebArchive(cfg),
		restURL:         cfg.URL,
		notes:           notes,
		tally:           new(instanceTally),
	}
	o.feed.Get = func(ctx context.Context, path string) ([]byte, error) {
		return o.request(ctx, http.MethodGet, path, nil)
	}
	return o
}

// request makes a request of Orthanc's REST API, and returns the body of its answer.
func (o orthancArchive) request(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, o.restURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// Every request here only reads. This entry, which is not sent, lets net/http repeat even a POST
	// when Orthanc has dropped an idle connection.
	request.Header["Idempotency-Key"] = nil
	response, err := o.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return dicomio.ReadSized(response.Body, response.ContentLength)
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s%s: %w", o.restURL, path, orthanc.ErrNotFound)
	}
	return nil, &dicomweb.StatusError{Transaction: "Orthanc's REST API", Code: response.StatusCode}
}

// Poll implements [Feed]. At first contact it skips to the end of Orthanc's log of changes.
func (o orthancArchive) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	bookmark, polledBefore, err := o.loadBookmark(ctx)
	if err != nil {
		return 0, err
	}
	var progress orthanc.Progress
	if polledBefore {
		progress, err = o.feed.Follow(ctx, bookmark)
	} else {
		progress.Bookmark, err = o.feed.BookmarkAtEnd(ctx)
	}
	if err != nil {
		return 0, err
	}
	if polledBefore && progress.Bookmark.Equal(bookmark) {
		o.tally.add(progress)
		return orthancPause, nil
	}
	if err := deliver(Changes{Stored: progress.Stored, Unseen: !polledBefore || progress.Replaced}); err != nil {
		return 0, err
	}
	places := map[string]any{orthancBookmarkNote: progress.Bookmark}
	if !polledBefore {
		places[orthancCheckpointNote] = progress.Bookmark
	}
	if err := o.notes.Put(ctx, places); err != nil {
		return 0, err
	}
	o.tally.add(progress)
	return 0, nil
}

// loadBookmark returns how far Orthanc's log has been read, and false before first contact.
func (o orthancArchive) loadBookmark(ctx context.Context) (bookmark orthanc.Bookmark, found bool, err error) {
	found, err = o.notes.Get(ctx, orthancBookmarkNote, &bookmark)
	if found || err != nil {
		return bookmark, found, err
	}
	found, err = o.notes.Get(ctx, orthancCursorNote, &bookmark.Seq)
	return bookmark, found, err
}

// FetchListed implements [ListedFetcher] by Orthanc's own ID, which takes Orthanc a third of the work of WADO-RS.
// If that fails, as when the patient has changed since the listing, WADO-RS decides.
func (o orthancArchive) FetchListed(ctx context.Context, i event.Instance) ([]byte, error) {
	if i.ArchiveID != "" {
		file, err := o.request(ctx, http.MethodGet, "/instances/"+url.PathEscape(i.ArchiveID)+"/file", nil)
		if err == nil {
			return file, nil
		}
	}
	return o.Fetch(ctx, i)
}

// List implements [Archive]. Its cursor is a position in Orthanc's own list.
func (o orthancArchive) List(ctx context.Context, scope Scope, cursor string) (Changes, string, error) {
	var page Changes
	wantSeries := func(uid, modality string) bool { return page.admitSeries(scope, uid, modality) }
	found, next, err := o.feed.List(ctx, orthancPosition(cursor), wantSeries, scope.hasDate)
	if err != nil || next == (orthanc.Position{}) {
		return Changes{}, "", err
	}
	page.Stored = found
	return page, strconv.Itoa(next.Offset) + " " + next.After, nil
}

// orthancPosition reads a cursor, which is an offset and an ID. A stored one may have the offset alone.
func orthancPosition(cursor string) orthanc.Position {
	number, id, _ := strings.Cut(cursor, " ")
	offset, _ := strconv.Atoi(number)
	return orthanc.Position{Offset: offset, After: id}
}

// ShareBefore implements [Sized]. It goes by the number of series.
func (o orthancArchive) ShareBefore(ctx context.Context, cursor string) (float64, error) {
	answer, err := o.request(ctx, http.MethodGet, "/statistics", nil)
	if err != nil {
		return 0, err
	}
	var statistics struct{ CountSeries int }
	if err := json.Unmarshal(answer, &statistics); err != nil || statistics.CountSeries == 0 {
		return 0, err
	}
	offset := orthancPosition(cursor).Offset
	return min(float64(offset)/float64(statistics.CountSeries), 1), nil
}
