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

// orthancServer is a DICOMweb archive whose own REST API tells of changes.
type orthancServer struct {
	web
	feed  orthanc.Feed
	notes store.Notes
}

const orthancPause = 200 * time.Millisecond

func newOrthanc(cfg *config.Archive, notes store.Notes) orthancServer {
	w := newWeb(cfg)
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
			return io.ReadAll(io.LimitReader(response.Body, 256<<20))
		case http.StatusNotFound:
			return nil, fmt.Errorf("%s%s: %w", cfg.URL, path, orthanc.ErrNotFound)
		}
		return nil, &dicomweb.StatusError{Transaction: "Orthanc's REST API", Code: response.StatusCode}
	}
	return orthancServer{w, orthanc.Feed{Get: get}, notes}
}

func (o orthancServer) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	var cursor int64
	begun, err := o.notes.Get(ctx, "cursor", &cursor)
	if err != nil {
		return 0, err
	}
	var page orthanc.Page
	if begun {
		page, err = o.feed.Next(ctx, cursor)
	} else {
		page.Cursor, err = o.feed.End(ctx)
	}
	if err != nil || (begun && page.Cursor == cursor) {
		return orthancPause, err
	}
	if err := deliver(Changes{Stored: page.Stored, Unseen: !begun || page.Cursor < cursor}); err != nil {
		return 0, err
	}
	return 0, o.notes.Put(ctx, map[string]any{"cursor": page.Cursor})
}

func (o orthancServer) List(ctx context.Context, scope Scope, cursor string) (Changes, string, error) {
	offset, _ := strconv.Atoi(cursor)
	found, next, err := o.feed.List(ctx, offset, scope.hasModality, scope.hasDate)
	if next == 0 {
		return Changes{}, "", err
	}
	return Changes{Stored: found}, strconv.Itoa(next), nil
}
