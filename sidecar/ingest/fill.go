package ingest

import (
	"context"
	"errors"
	"math"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// This file fills in what filters need of the images that an earlier version indexed. It takes first what the record
// has, which is quick, and then the rest from the archive. Each image's row tells how far it is, so the work goes on
// where it stopped.

const (
	// fillBatch is how many records share a transaction. A new image may have to wait for one.
	fillBatch = 50
	// FillEvery is how often to look for images to fill.
	FillEvery = 2 * time.Second
	// refetchAfter is how long an image that its archive did not give is left alone.
	refetchAfter = time.Hour
)

// FillFromRecords fills every stored image as far as its own record allows. It gives way to new images.
func (in *Ingest) FillFromRecords(ctx context.Context) error {
	for {
		ids, err := in.parts.Store.UnfilledInstances(ctx, fillBatch)
		if err != nil || len(ids) == 0 {
			return err
		}
		in.parts.Priority.WaitForLive(ctx)
		if err := in.parts.Catalogue.FillAttributes(ctx, ids, attributesInRecord); err != nil {
			return err
		}
	}
}

func attributesInRecord(i *record.Instance) map[string]string {
	attributes := intake.AttributesInSubject(i.Subject)
	if i.Archive != config.Imported {
		return attributes
	}
	// No archive has an imported file, so what its record lacks stays empty.
	for _, attribute := range record.KeptAttributes {
		if _, read := attributes[attribute.Name]; !read {
			attributes[attribute.Name] = ""
		}
	}
	return attributes
}

// keepFilled reads from the archive the attributes that its images' records lack, until ctx ends.
func (l *Lane) keepFilled(ctx context.Context) {
	fill := func(ctx context.Context) (time.Duration, error) {
		missed, err := l.FillFromArchive(ctx)
		if missed > 0 {
			return refetchAfter, err
		}
		return FillEvery, err
	}
	l.Link.Monitor.Repeat(ctx, "reading the headers of stored images", nil, fill)
}

// FillFromArchive fetches each of the archive's images whose record lacks an attribute, newest first. It gives way to
// new images, and returns the number of those that the archive did not give.
func (l *Lane) FillFromArchive(ctx context.Context) (missed int, err error) {
	x := l.indexer
	// An image is known to lack something only once it is filled from its record.
	unfilled, err := x.parts.Store.UnfilledInstances(ctx, 1)
	if err != nil || len(unfilled) > 0 {
		return 0, err
	}

	before := int64(math.MaxInt64)
	for {
		ids, err := x.parts.Store.InstancesLackingAttributes(ctx, x.name, before, fillBatch)
		if err != nil || len(ids) == 0 {
			return missed, err
		}
		for _, id := range ids {
			x.parts.Priority.WaitForLive(ctx)
			err := x.fillFromArchive(ctx, id)
			_, objectsFault := errors.AsType[archive.ObjectError](err)
			switch {
			case objectsFault || errors.Is(err, archive.ErrAbsent):
				missed++
			case err != nil && !errors.Is(err, record.ErrNotFound):
				return missed, err
			}
			before = id
		}
	}
}

func (x *indexer) fillFromArchive(ctx context.Context, id int64) error {
	i, err := x.parts.Store.InstanceByID(ctx, id)
	if err != nil {
		return err
	}
	data, err := x.fetchAtPace(ctx, i.Instance)
	if err != nil {
		return err
	}
	attributes := intake.Attributes(x.headerOf(i, data))
	return x.parts.Catalogue.FillAttributes(ctx, []int64{id}, func(*record.Instance) map[string]string {
		return attributes
	})
}

// headerOf returns the data set of an image's file. It is empty if the file is unreadable, or is another patient's by
// now. Fetching that again would not help.
func (x *indexer) headerOf(i *record.Instance, file []byte) dicomio.Dataset {
	defer intake.ReserveInflation(file)()
	object, err := dicomio.Parse(file)
	if err != nil {
		return dicomio.Dataset{}
	}
	object, err = x.parts.Config.WithCharsetOf(x.name, object)
	if err != nil {
		return dicomio.Dataset{}
	}
	named := x.identify(x.name, object)
	if named.SOPInstanceUID != i.SOPInstanceUID || named.Patient.ID != i.Patient.ID {
		return dicomio.Dataset{}
	}
	return object.Dataset
}
