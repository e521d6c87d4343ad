package ingest

import (
	"context"
	"errors"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// ErrImageChanged tells that the archive does not hold what an image's record describes.
var ErrImageChanged = errors.New("the archive no longer holds the image as Akin indexed it")

// Original returns the DICOM object that a record describes, from the spool or else from the archive.
//
// If the archive holds something else or nothing, Original brings the catalogue in line with that, and returns
// [ErrImageChanged]. It does not wait out an outage of the archive, but returns an [archive.UnreachableError].
func (l *Lane) Original(ctx context.Context, i *record.Instance) ([]byte, error) {
	x := l.indexer
	if file := x.arrivals.get(i); file != nil {
		// As for a report, it is enough to ask whether an image that has only just been fetched is still there.
		held, err := x.holdsNow(ctx, i.Instance)
		if held && err == nil {
			return file, nil
		}
	}

	// The spool comes first, since a pushed object moves from there to the archive and never back.
	file, err := x.parts.Spool.Fetch(ctx, x.name, i.SOPInstanceUID)
	if err != nil && !errors.Is(err, record.ErrNotFound) {
		return nil, err
	}
	if err == nil && x.isObjectOf(ctx, i, file) {
		return file, nil
	}

	file, err = l.Link.Archive.Fetch(ctx, i.Instance)
	if err == nil && x.isObjectOf(ctx, i, file) {
		return file, nil
	}
	if err != nil {
		if unreachable := l.Link.CheckReachable(ctx); unreachable != nil {
			return nil, unreachable
		}
		if !errors.Is(err, archive.ErrAbsent) {
			return nil, err
		}
	}

	const firstAttempt = 1
	err = x.attempt(ctx, record.Task{Event: event.Stored, Instance: i.Instance}, firstAttempt)
	if err != nil && !errors.Is(err, archive.ErrAbsent) {
		return nil, err
	}
	return nil, ErrImageChanged
}

// isObjectOf tells whether a file is the object that a record describes.
func (x *indexer) isObjectOf(ctx context.Context, i *record.Instance, file []byte) bool {
	decoded, err := x.decode(ctx, file, i.Instance)
	return err == nil && decoded.isDescribedBy(i)
}

// isDescribedBy tells whether a content has the picture, the header, the patient and the study of a record.
func (c *Content) isDescribedBy(i *record.Instance) bool {
	img := c.Image
	if img == nil {
		return false
	}
	sameFiling := c.PatientKey() == i.PatientKey() && img.StudyInstanceUID == i.StudyInstanceUID
	return sameFiling && img.PixelDigest() == i.Pixels && !header.Changed(i.Header, img.Header)
}
