package archive

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// orthancArchive is a DICOMweb archive that is polled and listed through Orthanc's own REST API.
type orthancArchive struct {
	dicomwebArchive
	feed  orthanc.Feed
	notes store.Notes
}

const (
	// orthancPause is the wait after a poll that found no change.
	orthancPause = 200 * time.Millisecond
	// maxOrthancResponse bounds what is read of one response of the REST API.
	maxOrthancResponse = 256 << 20
	// orthancCursorNote is the key of the note that holds the position in Orthanc's log of changes.
	orthancCursorNote = "cursor"
)

func newOrthanc(cfg *config.Archive, notes store.Notes) orthancArchive {
	w := newDICOMwebArchive(cfg)
	get := func(ctx context.Context, path string) ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, cfg.URL+path, nil)
		if err != nil {
			return nil, err
		}
		response, err := w.HTTP.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		switch response.StatusCode {
		case http.StatusOK:
			return io.ReadAll(io.LimitReader(response.Body, maxOrthancResponse))
		case http.StatusNotFound:
			return nil, fmt.Errorf("%s%s: %w", cfg.URL, path, orthanc.ErrNotFound)
		}
		return nil, &dicomweb.StatusError{Transaction: "Orthanc's REST API", Code: response.StatusCode}
	}
	return orthancArchive{dicomwebArchive: w, feed: orthanc.Feed{Get: get}, notes: notes}
}

// Poll implements [Feed]. At first contact it skips to the end of Orthanc's log of changes.
func (o orthancArchive) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	var cursor int64
	polledBefore, err := o.notes.Get(ctx, orthancCursorNote, &cursor)
	if err != nil {
		return 0, err
	}
	var page orthanc.Page
	if polledBefore {
		page, err = o.feed.Next(ctx, cursor)
	} else {
		page.Cursor, err = o.feed.End(ctx)
	}
	if err != nil {
		return orthancPause, err
	}
	if polledBefore && page.Cursor == cursor {
		return orthancPause, nil
	}
	// The log goes backwards when Orthanc's database has been replaced, which is like a first contact.
	logRestarted := page.Cursor < cursor
	if err := deliver(Changes{Stored: page.Stored, Unseen: !polledBefore || logRestarted}); err != nil {
		return 0, err
	}
	return 0, o.notes.Put(ctx, map[string]any{orthancCursorNote: page.Cursor})
}

// List implements [Archive]. Its cursor is an offset in Orthanc's own list.
func (o orthancArchive) List(ctx context.Context, scope Scope, cursor string) (Changes, string, error) {
	offset, _ := strconv.Atoi(cursor)
	found, next, err := o.feed.List(ctx, offset, scope.hasModality, scope.hasDate)
	if next == 0 {
		return Changes{}, "", err
	}
	return Changes{Stored: found}, strconv.Itoa(next), nil
}
