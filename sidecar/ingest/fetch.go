package ingest

import (
	"context"
	"errors"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/metrics"
	"example.com/akin/sidecar/record"
)

// fetch returns the object that counts for a task's instance. That is the archive's, but one of its originals stands
// in for it until the archive holds one. The result pushed tells that it came from the spool.
func (x *indexer) fetch(
	ctx context.Context, task record.Task, originals []*record.Original,
) (data []byte, pushed bool, err error) {
	defer metrics.Fetch.Time()()
	if len(originals) == 0 {
		fetch := x.fetchFromArchive
		if task.Paced {
			fetch = x.fetchAtPace
		}
		data, err = fetch(ctx, task.Instance)
		return data, false, err
	}

	askFirst, err := x.mustAskArchive(ctx, originals[0])
	if err != nil {
		return nil, false, err
	}
	if askFirst {
		held, err := x.locate(ctx, task.Instance)
		if err != nil {
			return nil, false, err
		}
		if held != nil {
			data, err = x.fetchFromArchive(ctx, *held)
			return data, false, err
		}
	}

	data, err = x.parts.Spool.Fetch(ctx, x.name, task.SOPInstanceUID)
	if !errors.Is(err, record.ErrNotFound) {
		return data, true, err
	}
	data, err = x.fetchFromArchive(ctx, task.Instance)
	return data, false, err
}

func (x *indexer) fetchFromArchive(ctx context.Context, instance event.Instance) (data []byte, err error) {
	err = x.link.Request(ctx, func() (err error) {
		data, err = x.link.Archive.Fetch(ctx, instance)
		return err
	})
	return data, err
}

// fetchAtPace is [indexer.fetchFromArchive] for an object that nobody waits for.
func (x *indexer) fetchAtPace(ctx context.Context, instance event.Instance) (data []byte, err error) {
	fetch := x.link.Archive.Fetch
	if cheaper, ok := x.link.Archive.(archive.ListedFetcher); ok {
		fetch = cheaper.FetchListed
	}
	err = x.link.RequestAtPace(ctx, func() (size int, err error) {
		data, err = fetch(ctx, instance)
		return len(data), err
	})
	return data, err
}

// mustAskArchive tells whether a pushed object could do harm if the archive has another under its UID.
// An image that is new to Akin can do none, since its report waits for the handover.
func (x *indexer) mustAskArchive(ctx context.Context, o *record.Original) (bool, error) {
	if o.Clash != "" || o.SOPClassUID == intake.KeyObjectSelection {
		return true, nil
	}
	if x.parts.Spool.Overwrites(o) {
		return false, nil
	}
	known, err := x.knownAs(ctx, o.SOPInstanceUID)
	return known != nil, err
}

// knownAs returns the UIDs under which Akin has indexed or refused an instance, or nil if it has done neither.
func (x *indexer) knownAs(ctx context.Context, uid string) (*event.Instance, error) {
	image, err := x.parts.Catalogue.Get(ctx, x.name, uid)
	if err == nil {
		return &image.Instance, nil
	}
	if !errors.Is(err, record.ErrNotFound) {
		return nil, err
	}
	drawings, err := x.parts.Drawings.Drawings(ctx, record.DrawingSelection{Archive: x.name, ObjectUID: uid})
	if err != nil {
		return nil, err
	}
	if len(drawings) > 0 {
		return &drawings[0].Object, nil
	}
	text, err := x.textOf(ctx, x.name, uid)
	if err != nil {
		return nil, err
	}
	if text != nil {
		return &text.Object, nil
	}
	refusal, err := x.refusal(ctx, x.name, uid)
	if refusal == nil || refusal.Task == nil {
		return nil, err
	}
	return &refusal.Task.Instance, nil
}

// locate returns the UIDs under which the archive holds a pushed instance, or nil if it holds none. A sender may name
// another study or series than the archive has the instance in, so it also asks under those that Akin knows.
func (x *indexer) locate(ctx context.Context, pushed event.Instance) (*event.Instance, error) {
	held, err := x.archiveHolds(ctx, pushed)
	if err != nil {
		return nil, err
	}
	if held {
		return &pushed, nil
	}

	known, err := x.knownAs(ctx, pushed.SOPInstanceUID)
	if known == nil {
		return nil, err
	}
	if known.StudyInstanceUID == pushed.StudyInstanceUID && known.SeriesInstanceUID == pushed.SeriesInstanceUID {
		return nil, nil
	}
	held, err = x.archiveHolds(ctx, *known)
	if !held {
		return nil, err
	}
	return known, nil
}

func (x *indexer) archiveHolds(ctx context.Context, instance event.Instance) (held bool, err error) {
	err = x.link.Request(ctx, func() (err error) {
		held, err = x.link.Archive.Holds(ctx, instance)
		return err
	})
	return held, err
}
