package api

import (
	"context"
	"errors"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

func (s *server) changeRoutes() {
	handle(s, (*call).listChanges, operation{
		id:      "list-changes",
		route:   "GET " + Prefix + "/changes",
		summary: "List the images that were added, changed or removed after a cursor, oldest change first",
		role:    access.Reader,
	})
}

// ChangedImages is a page of the list of changes.
type ChangedImages struct {
	Changes []ChangedImage `json:"changes"`
	Cursor  string         `json:"cursor" doc:"Give it as after in the next request"`
	More    bool           `json:"more" doc:"Further changes can be asked for at once"`
}

// ChangedImage is an image as it is now, after one change or several.
type ChangedImage struct {
	Archive        string  `json:"archive"`
	SOPInstanceUID string  `json:"sop_instance_uid"`
	Removed        bool    `json:"removed"`
	Instance       *Record `json:"instance,omitempty" doc:"Absent if the image was removed"`
}

type changesInput struct {
	After   string   `query:"after" doc:"The cursor of the last answer, or now. Without it the list starts with every image."`
	Archive []string `query:"archive"`
	Kind    anyKind  `query:"kind"`
	Limit   int      `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

func (c *call) listChanges(ctx context.Context, in *changesInput) (*ChangedImages, error) {
	filter, err := c.parseFilter(Filters{}, in.Archive, in.Kind)
	if err != nil {
		return nil, err
	}
	page, err := c.Catalogue.Changes(ctx, filter, in.After, in.Limit)
	switch {
	case errors.Is(err, catalogue.ErrBadCursor):
		return nil, problemf(http.StatusBadRequest, "after: %v", err)
	case errors.Is(err, catalogue.ErrCursorExpired):
		return nil, problemf(http.StatusGone, "%v", err)
	case err != nil:
		return nil, err
	}

	out := &ChangedImages{Changes: []ChangedImage{}, Cursor: page.Cursor, More: page.More}
	for _, image := range page.Images {
		change, err := c.presentChange(ctx, image)
		if errors.Is(err, record.ErrNotFound) {
			// The image has been removed since it was listed, and a later page says so.
			continue
		}
		if err != nil {
			return nil, err
		}
		out.Changes = append(out.Changes, change)
	}
	return out, nil
}

func (c *call) presentChange(ctx context.Context, image catalogue.Revised) (change ChangedImage, err error) {
	change = ChangedImage{Archive: image.Archive, SOPInstanceUID: image.ImageUID, Removed: image.Removed}
	if image.Removed {
		c.auditImage(record.AuditImage{Archive: image.Archive, Kind: image.Kind, SOPInstanceUID: image.ImageUID})
		return change, nil
	}
	change.Instance, err = c.presentRecord(ctx, image.Record)
	return change, err
}
