package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// A clash is a pushed object whose UID the archive has for another object. The archive's object counts. The pushed
// one has been acknowledged, so it stays in the spool until the archive holds it or an operator discards it.

// compareWithArchive tells whether the archive's object is an original that Akin has not forwarded. If it is another,
// it sets the original's Clash. Either way, the catalogue then describes the archive's object.
func (h *handover) compareWithArchive(ctx context.Context, o *record.Original, found event.Instance) (bool, error) {
	pushed, err := h.parts.Spool.Read(ctx, o)
	if errors.Is(err, record.ErrNotFound) {
		// A release was cut short after it had deleted the file.
		return true, nil
	}
	if err != nil {
		return false, err
	}
	archived, err := h.fetchFromArchive(ctx, found)
	if err != nil {
		return false, err
	}
	result := compare(pushed, archived, found)

	if !result.identical {
		replaces, err := h.replacesInBuiltIn(ctx, o, result.archived)
		if err != nil {
			return false, err
		}
		if replaces {
			// The folder's feed then tells of the new file.
			err := h.forward(ctx, o)
			return err == nil, err
		}
	}

	clashChanged := result.clash != o.Clash
	alteredByArchive := result.clash == "" && !result.identical && h.screen(o.SOPClassUID) == nil
	isNote := result.clash == "" && o.SOPClassUID == intake.KeyObjectSelection
	if clashChanged || alteredByArchive || isNote {
		// This comes before the clash is saved, since a report about the pushed pixels would then stop waiting.
		if err := h.indexArchived(ctx, o, result.archived); err != nil {
			return false, err
		}
	}
	if clashChanged && result.clash != "" {
		h.link.Log.Warn("a pushed object clashes; see `akin failures list`",
			"instance", o.SOPInstanceUID, "cause", result.clash)
	}
	o.Clash = result.clash
	return o.Clash == "", nil
}

// replacesInBuiltIn tells whether a restricted sender's original may take the place of an object in Akin's own folder.
func (h *handover) replacesInBuiltIn(ctx context.Context, o *record.Original, archived event.Instance) (bool, error) {
	if !h.link.Config.BuiltIn || o.Clash != "" {
		return false, nil
	}
	if !intake.MayConcernCervigram(archived.SOPClassUID) {
		return true, nil
	}
	// A secondary capture may be a radiograph. The catalogue tells, unless it describes the pushed object instead.
	image, err := h.parts.Catalogue.Get(ctx, h.name, o.SOPInstanceUID)
	if errors.Is(err, record.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return image.Kind == record.Radiograph && image.IndexedAt.Before(o.Received), nil
}

// comparison is how a pushed object compares with the archive's.
type comparison struct {
	// archived has the UIDs of the archive's object.
	archived event.Instance
	// identical tells that the two data sets have the same bytes.
	identical bool
	// clash is "" if the two are the same object.
	clash string
}

// compare compares two files. The archive has been found to hold the second under some UIDs.
func compare(pushedFile, archivedFile []byte, found event.Instance) (result comparison) {
	result.archived = found
	if bytes.Equal(pushedFile, archivedFile) {
		result.identical = true
		return result
	}

	defer intake.ReserveInflation(pushedFile, archivedFile)()
	defer func() {
		if fault := recover(); fault != nil {
			result.clash = fmt.Sprintf("a fault in Akin's decoder keeps it from being compared: %v", fault)
		}
	}()
	pushed, pushedErr := dicomio.Parse(pushedFile)
	archived, archivedErr := dicomio.Parse(archivedFile)
	if pushedErr != nil || archivedErr != nil {
		result.clash = "it cannot be compared with the archive's object, as one of the two is unreadable"
		return result
	}

	result.archived.SOPClassUID = intake.Name(archived.Dataset).SOPClassUID
	result.identical = bytes.Equal(pushed.Body, archived.Body)
	if result.identical {
		return result
	}
	difference := intake.Difference(pushed, archived)
	if difference != "" {
		result.clash = "the archive holds an object with this UID and another " + difference
	}
	return result
}

// FailedPushes returns the pushed objects that clash, or that their archive has refused, newest first.
// A nil list means all archives.
func (in *Ingest) FailedPushes(ctx context.Context, archives []string) ([]*record.Original, error) {
	return in.parts.Store.FailedOriginals(ctx, archives)
}

// DescribeFailedPush tells an operator why a pushed object is not in its archive, where it is, and what to do.
func (in *Ingest) DescribeFailedPush(o *record.Original) string {
	location := in.parts.Spool.Location(o)
	if o.Clash == "" {
		const format = "the archive refused it: %s; the pushed object is kept as %s, and Akin goes on trying"
		return fmt.Sprintf(format, o.Error, location)
	}
	const format = "%s; the pushed object is kept as %s, until the archive holds it or you run `akin failures discard %s`"
	return fmt.Sprintf(format, o.Clash, location, o.SOPInstanceUID)
}

// RetryPush has a pushed object handled like a new one. So a clash may be forwarded, if the archive's object has gone.
func (in *Ingest) RetryPush(ctx context.Context, o *record.Original) error {
	defer in.parts.Spool.Arrived.Raise()
	return in.parts.Store.RestartOriginal(ctx, o)
}

// DiscardClash deletes the pushed object of a clash.
func (in *Ingest) DiscardClash(ctx context.Context, o *record.Original) error {
	return in.parts.Spool.Release(ctx, o)
}
