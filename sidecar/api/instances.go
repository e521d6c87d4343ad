package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

const instancePath = Prefix + "/instances/{sop_instance_uid}"

func (s *server) instanceRoutes() {
	handle(s, operation{id: "list-instances", route: "GET " + Prefix + "/instances", role: access.Reader,
		summary: "List the indexed images, newest first"}, (*call).listInstances)
	handleRaw(s, operation{id: "export-instances", route: "GET " + Prefix + "/instances.csv", role: access.Reader,
		summary: "List the indexed images as a table for a spreadsheet", produces: []string{"text/csv"}}, (*call).exportInstances)
	handle(s, operation{id: "get-instance", route: "GET " + instancePath, role: access.Reader,
		summary: "Get the record of an image"}, (*call).getInstance)
	handleRaw(s, operation{id: "get-thumbnail", route: "GET " + instancePath + "/thumbnail", role: access.Reader,
		summary: "Get a reduced picture of an image", produces: []string{"image/png"}}, (*call).thumbnail)
}

// instances is the one way in which records are looked up, so that none is outside the caller's scope.
func (c *call) instances(ctx context.Context, selection store.Selection, limit int) ([]*store.Instance, error) {
	selection.Filter = c.Narrow(selection.Filter)
	return c.Catalogue.Store.Instances(ctx, selection, limit)
}

// Named are the parameters that name a stored image.
type Named struct {
	UID     string `path:"sop_instance_uid" maxLength:"64"`
	Archive string `query:"archive" doc:"Chooses where two archives hold the image"`
}

// copies returns the image's record in each archive that the caller may see, oldest first, and at least one.
func (c *call) copies(ctx context.Context, in Named) ([]*store.Instance, error) {
	within := c.Narrow(search.Filter{Archives: only(in.Archive)})
	found, err := c.instances(ctx, store.Selection{Filter: within, UID: cmp.Or(in.UID, "none")}, 100)
	if err != nil || len(found) > 0 {
		slices.Reverse(found)
		return found, err
	}
	refusals, err := c.Catalogue.Store.Refusals(ctx, store.RefusalSelection{Archives: within.Archives, Subject: cmp.Or(in.UID, "none")}, 1)
	if len(refusals) > 0 {
		return nil, problemf(http.StatusNotFound, "the instance is not indexed: %s", refusals[0].Cause)
	}
	return nil, cmp.Or(err, error(problemf(http.StatusNotFound, "the instance is not indexed")))
}

// find returns the image to read.
func (c *call) find(ctx context.Context, in Named) (*store.Instance, error) {
	found, err := c.copies(ctx, in)
	if err != nil {
		return nil, err
	}
	c.touch(found[0]) // a search may name its image in the body
	return found[0], nil
}

// findOne returns the image to change, which must be beyond doubt.
func (c *call) findOne(ctx context.Context, in Named) (*store.Instance, error) {
	found, err := c.copies(ctx, in)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, problemf(http.StatusConflict, "archives %s and %s both hold the image; name one", found[0].Archive, found[1].Archive)
	}
	return found[0], nil
}

func (c *call) fullRecord(ctx context.Context, i *store.Instance) (*Record, error) {
	record, err := c.record(ctx, i)
	if err != nil {
		return nil, err
	}
	return record, c.support(ctx, record.Annotation, i.Tagging)
}

func (c *call) getInstance(ctx context.Context, in *Named) (*Record, error) {
	i, err := c.find(ctx, *in)
	if err != nil {
		return nil, err
	}
	return c.fullRecord(ctx, i)
}

type listInput struct {
	Filters
	Archive []string `query:"archive"`
	Kind    string   `query:"kind" enum:"radiograph,cervigram"`
	Study   string   `query:"study" doc:"A Study Instance UID"`
	Queue   string   `query:"queue" enum:"unsure,header_disagrees" doc:"Only the images that wait for review for this reason"`
	Limit   int      `query:"limit" minimum:"1" maximum:"500" default:"50"`
	Page    int64    `query:"page" minimum:"0" doc:"next_page of the last answer"`
}

// Records is a page of a list.
type Records struct {
	Instances []*Record `json:"instances"`
	NextPage  int64     `json:"next_page,omitempty" doc:"Absent on the last page"`
}

func (c *call) listInstances(ctx context.Context, in *listInput) (*Records, error) {
	filter, err := c.filter(in.Filters, in.Archive, only(in.Kind)...)
	if err != nil {
		return nil, err
	}
	selection := store.Selection{Filter: filter, Study: in.Study, Before: in.Page, Disputed: in.Queue == string(catalogue.HeaderDisagrees)}
	if in.Queue == string(catalogue.Unsure) {
		selection.Below = &c.Catalogue.Config.ReportThreshold
	}
	found, err := c.instances(ctx, selection, in.Limit+1)
	if err != nil {
		return nil, err
	}
	page := &Records{Instances: []*Record{}}
	if len(found) > in.Limit {
		found = found[:in.Limit]
		page.NextPage = found[in.Limit-1].ID
	}
	for _, i := range found {
		record, err := c.record(ctx, i)
		if err != nil {
			return nil, err
		}
		page.Instances = append(page.Instances, record)
	}
	return page, nil
}

type thumbnailInput struct {
	Named
	Size int `query:"size" minimum:"16" maximum:"1024" default:"256" doc:"The longest side. The working copy is never enlarged."`
}

func (c *call) thumbnail(ctx context.Context, in *thumbnailInput) (*file, error) {
	i, err := c.find(ctx, in.Named)
	if err != nil {
		return nil, err
	}
	picture, err := c.Catalogue.Thumbnail(ctx, i, in.Size)
	return &file{"image/png", picture}, err
}
