package api

import (
	"context"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) orphanRoutes() {
	handle(s, (*call).listOrphans, operation{
		id:      "list-orphans",
		route:   "GET " + archivePath + "/orphaned-reports",
		summary: "List Akin's reports in the archive whose images are gone",
		role:    access.Admin,
	})
}

// Orphans are listed newest first.
type Orphans struct {
	Reports []Orphan `json:"reports"`
}

// Orphan is a report that is still in an archive, although its image is gone.
type Orphan struct {
	event.Instance
	ImageUID  string    `json:"image_uid"`
	CreatedAt time.Time `json:"created_at"`
}

type orphansInput struct {
	NamedArchive
	Limit int `query:"limit" minimum:"1" maximum:"100000" default:"10000"`
}

func (c *call) listOrphans(ctx context.Context, in *orphansInput) (*Orphans, error) {
	lane, err := c.findLane(in.NamedArchive)
	if err != nil {
		return nil, err
	}
	c.alwaysAudit = true
	orphans, err := c.Outbox.Orphans(ctx, lane.Link, in.Limit)
	if err != nil {
		return nil, err
	}

	out := &Orphans{Reports: []Orphan{}}
	for _, orphan := range orphans {
		// A report that is not of a tag is of a cervigram's marking.
		if orphan.Topic != record.TagTopic && !c.SeesKind(record.Cervigram) {
			continue
		}
		presented := Orphan{Instance: orphan.Instance, ImageUID: orphan.ImageUID, CreatedAt: orphan.Created}
		out.Reports = append(out.Reports, presented)
	}
	return out, nil
}
