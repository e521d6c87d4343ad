package spool

import (
	"context"
	"errors"
	"slices"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// errNeedsGrant refuses an object with which a restricted sender could reject or mark a cervigram.
var errNeedsGrant = errors.New("its sender needs the grant cervigrams to reject or mark what may be a cervigram")

// checkRestricted returns errNeedsGrant unless all that an object rejects or marks is known to be no cervigram.
// An unknown UID gets the same answer as a cervigram's. So the answer does not tell which cervigrams exist, and an
// object cannot lie in wait for one that comes later.
func (s *Spool) checkRestricted(ctx context.Context, archive string, object *dicomio.Object) error {
	// A report in Akin's own form speaks of a picture, whichever UID it names.
	own := report.Read(object.Dataset, func() *cervigram.Marking { return nil })
	if own != nil && own.Topic != record.TagTopic {
		return Unusable{errNeedsGrant}
	}
	for _, uid := range affectedUIDs(object) {
		protected, err := s.mayConcernCervigram(ctx, archive, uid)
		if err != nil {
			return err
		}
		if protected {
			return Unusable{errNeedsGrant}
		}
	}
	return nil
}

// affectedUIDs returns the UIDs of the instances that an object rejects, or of the photographs that it draws on.
func affectedUIDs(object *dicomio.Object) []string {
	if !graphic.Reads(intake.Name(object.Dataset).SOPClassUID) {
		return intake.ReadRejection(object.Dataset).UIDs
	}
	var uids []string
	_, err := intake.Drawings(object, func(uid string) bool {
		uids = append(uids, uid)
		return true
	})
	if errors.Is(err, intake.ErrMarksNothing) {
		return nil
	}
	slices.Sort(uids)
	return slices.Compact(uids)
}

// mayConcernCervigram returns false only if an instance is known to be neither a cervigram nor a marking of one.
func (s *Spool) mayConcernCervigram(ctx context.Context, archive, uid string) (bool, error) {
	image, err := s.db.Instance(ctx, archive, uid)
	if err == nil {
		return image.Kind == record.Cervigram, nil
	}
	if !errors.Is(err, record.ErrNotFound) {
		return false, err
	}
	drawings, err := s.db.Drawings(ctx, record.DrawingSelection{Archive: archive, ObjectUID: uid})
	if len(drawings) > 0 || err != nil {
		return true, err
	}
	ownReport, err := s.db.Report(ctx, archive, uid)
	if err == nil {
		return ownReport.Topic != record.TagTopic, nil
	}
	if !errors.Is(err, record.ErrNotFound) {
		return false, err
	}

	classes, err := s.knownClasses(ctx, archive, uid)
	return len(classes) == 0 || slices.ContainsFunc(classes, intake.MayConcernCervigram), err
}

// knownClasses returns the SOP classes under which an instance that is not indexed has been pushed or refused.
func (s *Spool) knownClasses(ctx context.Context, archive, uid string) ([]string, error) {
	// An original moves from the list in memory to the database, so the list is read first.
	var classes []string
	s.mu.Lock()
	for _, o := range s.unrecorded {
		if o.Archive == archive && o.SOPInstanceUID == uid {
			classes = append(classes, o.SOPClassUID)
		}
	}
	s.mu.Unlock()

	recorded, err := s.db.OriginalsWithUID(ctx, archive, uid)
	if err != nil {
		return nil, err
	}
	for _, o := range recorded {
		classes = append(classes, o.SOPClassUID)
	}

	refusals, err := s.db.Refusals(ctx, record.RefusalSelection{Archives: []string{archive}, Subject: uid}, 1)
	if len(refusals) > 0 && refusals[0].Task != nil {
		classes = append(classes, refusals[0].Task.SOPClassUID)
	}
	return classes, err
}
