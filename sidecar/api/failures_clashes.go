package api

import (
	"context"
	"net/http"
	"slices"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// clashesWithin returns the clashes in some archives. Without the right to see cervigrams, it leaves out the pushed
// objects that could be one or mark one.
func (s *server) clashesWithin(
	ctx context.Context, rights access.Rights, archives []string,
) ([]*record.Original, error) {
	clashes, err := s.Ingest.Clashes(ctx, archives)
	if rights.SeesKind(record.Cervigram) {
		return clashes, err
	}
	hidden := func(o *record.Original) bool {
		return o.SOPClassUID == intake.KeyObjectSelection || intake.MayConcernCervigram(o.SOPClassUID)
	}
	return slices.DeleteFunc(clashes, hidden), err
}

// findClashes returns the clashes that the caller may see under a UID, or for "" under any.
func (c *call) findClashes(ctx context.Context, archives []string, uid string) ([]*record.Original, error) {
	clashes, err := c.clashesWithin(ctx, c.Rights, archives)
	hasOtherUID := func(o *record.Original) bool { return uid != "" && o.SOPInstanceUID != uid }
	return slices.DeleteFunc(clashes, hasOtherUID), err
}

func (c *call) retryClashes(ctx context.Context, archive, uid string) (int, error) {
	clashes, err := c.findClashes(ctx, []string{archive}, uid)
	if err != nil {
		return 0, err
	}
	for n, clash := range clashes {
		if err := c.Ingest.RetryClash(ctx, clash); err != nil {
			return n, err
		}
	}
	return len(clashes), nil
}

func (c *call) discardClashes(ctx context.Context, in *discardInput) (Count, error) {
	clashes, err := c.findClashes(ctx, c.visibleIn(in.Archive).Archives, in.Subject)
	if err != nil {
		return Count{}, err
	}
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
