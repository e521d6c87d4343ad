package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// instancePath is the path of a stored image, and starts that of every operation on one.
const instancePath = Prefix + "/instances/{sop_instance_uid}"

// NamedImage has the parameters that name a stored image.
type NamedImage struct {
	UID     string `path:"sop_instance_uid" maxLength:"128"`
	Archive string `query:"archive" doc:"Chooses where two archives hold the image"`
}

// listVisible returns the selected records that the caller may see. Operations look records up only through it.
func (c *call) listVisible(ctx context.Context, selection record.Selection, limit int) ([]*record.Instance, error) {
	selection.Filter = c.Narrow(selection.Filter)
	return c.Catalogue.List(ctx, selection, limit)
}

// findToRead returns the record of an image. Where several archives have the image, it takes the oldest record.
func (c *call) findToRead(ctx context.Context, in NamedImage) (*record.Instance, error) {
	copies, err := c.findCopies(ctx, in)
	if err != nil {
		return nil, err
	}
	// A search may name its image in the body, where the audit log would not see it.
	c.auditInstances(copies[0])
	return copies[0], nil
}

// findToOpen is like [call.findToRead], but passes over a record whose archive says that the image is gone.
// That costs a request of the archive, so it is not for what lists and searches use, such as thumbnails.
func (c *call) findToOpen(ctx context.Context, in NamedImage) (*record.Instance, error) {
	copies, err := c.findCopies(ctx, in)
	if err != nil {
		return nil, err
	}
	for _, i := range copies {
		if !c.Ingest.IsGone(ctx, i) {
			c.auditInstances(i)
			return i, nil
		}
	}
	return nil, problemf(http.StatusNotFound, "archive %s no longer holds the instance", copies[0].Archive)
}

// findToChange returns the record of an image. Where several archives have the image, the caller must name one.
func (c *call) findToChange(ctx context.Context, in NamedImage) (*record.Instance, error) {
	copies, err := c.findCopies(ctx, in)
	if err != nil {
		return nil, err
	}
	if len(copies) > 1 {
		const format = "archives %s and %s both hold the image; name one"
		return nil, problemf(http.StatusConflict, format, copies[0].Archive, copies[1].Archive)
	}
	return copies[0], nil
}

// changeImage applies a change to the image that is named, and returns its new record.
func (c *call) changeImage(
	ctx context.Context, in NamedImage, change func(*record.Instance) (*record.Instance, error),
) (*Record, error) {
	i, err := c.findToChange(ctx, in)
	if err != nil {
		return nil, err
	}
	changed, err := change(i)
	if err != nil {
		return nil, err
	}
	out, err := c.presentFullRecord(ctx, changed)
	if errors.Is(err, record.ErrNotFound) {
		return nil, catalogue.ErrSavedButGone
	}
	return out, err
}

// findCopies returns an image's record in each archive that the caller may see, oldest first.
// If there is none, the error says why, as far as Akin knows.
func (c *call) findCopies(ctx context.Context, in NamedImage) ([]*record.Instance, error) {
	// An empty UID would select every image, so it is replaced by text that is no UID.
	uid := cmp.Or(in.UID, "none")
	within := c.visibleIn(in.Archive)
	copies, err := c.listVisible(ctx, record.Selection{Filter: within, UID: uid}, catalogue.MaxCopies)
	if err != nil {
		return nil, err
	}
	if len(copies) > 0 {
		slices.Reverse(copies)
		return copies, nil
	}

	return nil, c.whyNotIndexed(ctx, uid, within.Archives)
}

// whyNotIndexed returns the error for a UID under which the caller sees no image in some archives.
func (c *call) whyNotIndexed(ctx context.Context, uid string, archives []string) error {
	unknown := problemf(http.StatusNotFound, "the instance is not indexed")
	if c.isHiddenFile(uid) {
		return unknown
	}
	refusals, err := c.Ingest.Refusals(ctx, record.RefusalSelection{Archives: archives, Subject: uid}, 1)
	if err != nil {
		return err
	}
	// A damaged image is in the catalogue, so it must be of a kind that the caller may not see.
	if len(refusals) == 0 || refusals[0].Outcome == record.Damaged {
		return unknown
	}
	problem := problemf(http.StatusNotFound, "the instance is not indexed: %s", refusals[0].Cause)
	return record.WithPlainText(problem, plainTextOfRefusal(refusals[0]))
}

// plainTextOfRefusal tells a reader why an object is not indexed.
func plainTextOfRefusal(refusal *record.Refusal) string {
	if refusal.Outcome == record.Screened || refusal.Outcome == record.Skipped {
		return "Akin has left it out, as it does all but the radiographs and cervigrams that it may keep"
	}
	return "Akin could not fetch or read it; an administrator can see why"
}
