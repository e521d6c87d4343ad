package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

func (s *server) instanceRoutes() {
	handle(s, (*call).listWithSentences, operation{
		id:      "list-instances",
		route:   "GET " + Prefix + "/instances",
		summary: "List the indexed images, newest first",
		role:    access.Reader,
	})
	handle(s, (*call).getInstance, operation{
		id:      "get-instance",
		route:   "GET " + instancePath,
		summary: "Get the record of an image",
		role:    access.Reader,
	})
	handleRaw(s, (*call).getThumbnail, operation{
		id:       "get-thumbnail",
		route:    "GET " + instancePath + "/thumbnail",
		summary:  "Get a reduced picture of an image",
		role:     access.Reader,
		produces: []string{"image/png"},
	})
}

// Records is a page of a list.
type Records struct {
	Instances []*Record `json:"instances"`
	NextPage  int64     `json:"next_page,omitempty" doc:"Absent on the last page"`

	Readings   []Reading `json:"q_read_as,omitempty" doc:"The parameters as which q finds images. The first was used."`
	Incomplete bool      `json:"incomplete,omitempty" doc:"Images may be missing, since some that an earlier version stored are not yet prepared for this filter"`
}

// ListFilters are the parameters that say which images a list has.
type ListFilters struct {
	Filters
	CervigramFilters
	Archive []string `query:"archive"`
	Kind    anyKind  `query:"kind"`
	Queue   string   `query:"queue" enum:"unsure,header_disagrees" doc:"Only the images that wait for review for this reason"`
}

type listInput struct {
	ListFilters
	Limit int   `query:"limit" minimum:"1" maximum:"500" default:"50"`
	Page  int64 `query:"page" minimum:"0" doc:"next_page of the last answer. Only the images below this position are listed."`
}

// parseListFilters returns the filter of all parameters but the queue, and the readings of the parameter q.
func (c *call) parseListFilters(ctx context.Context, in ListFilters) (record.Filter, []Reading, error) {
	filter, readings, err := c.parseFilterAndText(in.Filters, in.Archive, in.Kind)
	if err != nil {
		return record.Filter{}, nil, err
	}
	filter, err = c.withCervigramFilters(ctx, filter, in.CervigramFilters)
	return filter, readings, err
}

func (c *call) listInstances(ctx context.Context, in *listInput) (*Records, error) {
	filter, readings, err := c.parseListFilters(ctx, in.ListFilters)
	if err != nil {
		return nil, err
	}
	selection := record.Selection{Filter: filter, Before: in.Page}
	if in.Queue != "" {
		selection = c.Radiographs.InReview(selection, outbox.Hold(in.Queue))
	}
	page := &Records{Readings: readings, Incomplete: c.incomplete}
	// One record beyond the limit shows that there is another page.
	found, err := c.listVisible(ctx, selection, in.Limit+1)
	if err != nil {
		return nil, err
	}

	if len(found) > in.Limit {
		found = found[:in.Limit]
		page.NextPage = found[in.Limit-1].ID
	}
	page.Instances, err = c.presentRecords(ctx, found)
	return page, err
}

func (c *call) getInstance(ctx context.Context, in *NamedImage) (*Record, error) {
	i, err := c.findToOpen(ctx, *in)
	if err != nil {
		return nil, err
	}
	out, err := c.presentFullRecord(ctx, i)
	if err != nil {
		return nil, err
	}
	out.Duplicates, err = c.presentDuplicatesOf(ctx, i)
	if err != nil {
		return nil, err
	}
	out.ReportTexts, err = c.presentReportTexts(ctx, i)
	return out, err
}

type thumbnailInput struct {
	NamedImage
	Size int `query:"size" minimum:"16" maximum:"1024" default:"256" doc:"The longest side. The working copy is never enlarged."`
}

func (c *call) getThumbnail(ctx context.Context, in *thumbnailInput) (*file, error) {
	i, err := c.findToRead(ctx, in.NamedImage)
	if err != nil {
		return nil, err
	}
	picture, err := c.Catalogue.Thumbnail(ctx, i, in.Size)
	return &file{ContentType: "image/png", Body: picture}, err
}
