package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// mayConcernCervigram tells whether an object of a SOP class could be a cervigram, or could mark or reject one.
func mayConcernCervigram(sopClass string) bool {
	return sopClass == intake.KeyObjectSelection || intake.MayConcernCervigram(sopClass)
}

// failedPushesWithin returns the pushed objects for some archives that clash or were refused. Without the right to see
// cervigrams, it leaves out those that could concern one.
func (s *server) failedPushesWithin(
	ctx context.Context, rights access.Rights, archives []string,
) ([]*record.Original, error) {
	pushes, err := s.Ingest.FailedPushes(ctx, archives)
	if rights.SeesKind(record.Cervigram) {
		return pushes, err
	}
	hidden := func(o *record.Original) bool { return mayConcernCervigram(o.SOPClassUID) }
	return slices.DeleteFunc(pushes, hidden), err
}

// addRefusedPushes shows a fault if the archive has refused any of some failed pushes, which are newest first.
func addRefusedPushes(status *ArchiveStatus, pushes []*record.Original) {
	newest := slices.IndexFunc(pushes, func(o *record.Original) bool { return o.Clash == "" })
	if newest < 0 {
		return
	}
	if status.Faults == nil {
		status.Faults = map[string]string{}
	}
	const format = "the archive refuses a pushed object: %s; `akin failures list` names it"
	status.Faults["forwarding"] = fmt.Sprintf(format, pushes[newest].Error)
}

// findFailedPushes returns the failed pushes that the caller may see under a UID, or for "" under any.
func (c *call) findFailedPushes(ctx context.Context, archives []string, uid string) ([]*record.Original, error) {
	pushes, err := c.failedPushesWithin(ctx, c.Rights, archives)
	hasOtherUID := func(o *record.Original) bool { return uid != "" && o.SOPInstanceUID != uid }
	return slices.DeleteFunc(pushes, hasOtherUID), err
}

func (c *call) retryPushes(ctx context.Context, archive, uid string) (int, error) {
	pushes, err := c.findFailedPushes(ctx, []string{archive}, uid)
	if err != nil {
		return 0, err
	}
	for n, push := range pushes {
		if err := c.Ingest.RetryPush(ctx, push); err != nil {
			return n, err
		}
	}
	return len(pushes), nil
}

func (c *call) discardClashes(ctx context.Context, in *discardInput) (Count, error) {
	pushes, err := c.findFailedPushes(ctx, c.visibleIn(in.Archive).Archives, in.Subject)
	if err != nil {
		return Count{}, err
	}
	// An object that the archive has refused is kept, since Akin may have the only copy.
	clashes := slices.DeleteFunc(pushes, func(o *record.Original) bool { return o.Clash == "" })
	if len(clashes) == 0 {
		return Count{}, problemf(http.StatusNotFound, "no pushed object with this UID clashes")
	}
	for n, clash := range clashes {
		c.auditImage(clash.AuditImage())
		if err := c.Ingest.DiscardClash(ctx, clash); err != nil {
			return Count{Count: n}, err
		}
	}
	return Count{Count: len(clashes)}, nil
}
