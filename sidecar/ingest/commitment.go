package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// An original that a DIMSE archive holds stays in the spool until the archive has committed to keeping it. The handover
// marks it as due, and does so again at growing intervals. The result may come to any node, at any later time.

const (
	// mostUncommitted bounds how many originals one look for faults reads.
	mostUncommitted = 1000
	// answeredNote is true once a result of the archive's has reached Akin.
	answeredNote = "answered"
)

func (x *indexer) commitmentNotes() store.Notes { return x.parts.Store.Notes("commitment/" + x.name) }

// hasAnswered tells whether a result of the archive's has ever reached Akin.
func (x *indexer) hasAnswered(ctx context.Context) (answered bool, err error) {
	_, err = x.commitmentNotes().Get(ctx, answeredNote, &answered)
	return answered, err
}

// committer returns the archive if Akin is to ask it for storage commitment, and otherwise nil.
func (x *indexer) committer() archive.Committer {
	if x.link.Config.Commitment == config.CommitmentOff {
		return nil
	}
	committer, _ := x.link.Archive.(archive.Committer)
	return committer
}

// requestCommitment asks the archive. It returns needless = true if no result is to be waited for, which is never so
// for an archive that accepts the service.
func (x *indexer) requestCommitment(ctx context.Context, request archive.CommitmentRequest) (needless bool, err error) {
	committer := x.committer()
	if committer == nil {
		return true, nil
	}
	request.Take = x.TakeCommitmentResult
	requestErr := committer.RequestCommitment(ctx, request)
	if requestErr == nil {
		return false, nil
	}

	declined := errors.Is(requestErr, archive.ErrNoCommitment)
	if declined && x.link.Config.Commitment == config.CommitmentIfOffered {
		// An archive that has sent results does offer commitment, and must have been misconfigured since.
		answered, err := x.hasAnswered(ctx)
		if err != nil {
			return false, err
		}
		if !answered {
			return true, nil
		}
	}
	return false, fmt.Errorf(`%w; let the archive take Akin's requests, or set commitment = "off"`, requestErr)
}

// askForCommitment makes one request for the originals that are due.
func (h *handover) askForCommitment(ctx context.Context) (time.Duration, error) {
	due, err := h.parts.Store.OriginalsDueForCommitment(ctx, h.name)
	if err != nil || len(due) == 0 {
		return lostSignalPause, err
	}
	transaction := dicomio.NewUID()
	request := archive.CommitmentRequest{
		Commitment:    dimse.Commitment{TransactionUID: transaction},
		BeforeSending: func() error { return h.parts.Store.MarkAsked(ctx, transaction, due) },
		Answered: func() bool {
			waiting, err := h.parts.Store.OriginalsAskedIn(ctx, transaction)
			return err == nil && len(waiting) < len(due)
		},
	}
	for _, o := range due {
		request.Referenced = append(request.Referenced,
			dimse.Reference{SOPClassUID: o.SOPClassUID, SOPInstanceUID: o.SOPInstanceUID})
	}
	needless, err := h.requestCommitment(ctx, request)
	if !needless {
		return 0, err
	}
	for _, o := range due {
		if err := h.release(ctx, o); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// TakeCommitmentResult takes an archive's result. It releases the originals to which the archive commits.
// The Transaction UID shows that the result is the archive's, since it is random and nobody else was told it.
func (in *Ingest) TakeCommitmentResult(ctx context.Context, result dimse.Commitment) error {
	originals, err := in.parts.Store.OriginalsAskedIn(ctx, result.TransactionUID)
	if err != nil {
		return err
	}
	if len(originals) == 0 {
		return in.takeRelayedResult(ctx, result)
	}
	if err := in.noteAnswered(ctx, originals[0].Archive); err != nil {
		return err
	}
	reasonFor := failureReasons(result)
	for _, o := range originals {
		reason := reasonFor(o.SOPInstanceUID)
		if reason == dimse.Success {
			err = in.release(ctx, o)
		} else {
			in.parts.Log.Warn("the archive does not commit to a pushed object",
				"archive", o.Archive, "instance", o.SOPInstanceUID, "reason", reason.String())
			err = in.parts.Store.SetFailureReason(ctx, o, uint16(reason))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// failureReasons returns a function that gives a result's reason for an instance, which is [dimse.Success] for a
// commitment. An instance that the result leaves out, or has in both lists, has failed.
func failureReasons(result dimse.Commitment) func(uid string) dimse.Status {
	reasons := map[string]dimse.Status{}
	for _, r := range result.Referenced {
		reasons[r.SOPInstanceUID] = dimse.Success
	}
	for _, r := range result.Failed {
		reasons[r.SOPInstanceUID] = cmp.Or(r.FailureReason, dimse.ProcessingFailure)
	}
	return func(uid string) dimse.Status {
		reason, named := reasons[uid]
		if !named {
			return dimse.ProcessingFailure
		}
		return reason
	}
}

// noteAnswered records that an archive's results reach Akin.
func (in *Ingest) noteAnswered(ctx context.Context, archive string) error {
	lane := in.Lane(archive)
	if lane == nil {
		return nil
	}
	answered, err := lane.indexer.hasAnswered(ctx)
	if err != nil || answered {
		return err
	}
	return lane.indexer.commitmentNotes().Put(ctx, map[string]any{answeredNote: true})
}

// watchCommitment shows failed and unanswered commitments as a fault of the archive.
func (h *handover) watchCommitment(ctx context.Context) (time.Duration, error) {
	const pause = 2 * time.Second
	askedBefore := time.Now().Add(-h.link.Config.CommitmentWait.Duration)
	originals, err := h.parts.Store.UncommittedOriginals(ctx, h.name, askedBefore, mostUncommitted)
	if err != nil {
		return 0, err
	}

	remedy := fmt.Sprintf("have the archive send its results to the AE title %s at Akin's dicom.listen, "+
		`or raise commitment_wait, or set commitment = "off"`, h.parts.Config.DICOM.AETitle)
	var fault error
	switch {
	case len(originals) > 0 && originals[0].FailureReason != 0:
		const format = "the archive has refused to commit, for the reason %s; " +
			"at least %d pushed objects stay in the spool, and Akin asks again. The log has their UIDs"
		fault = fmt.Errorf(format, dimse.Status(originals[0].FailureReason), len(originals))
	case len(originals) > 0:
		const format = "no result has come for at least %d pushed objects, which stay in the spool; %s"
		fault = fmt.Errorf(format, len(originals), remedy)
	}
	h.link.Monitor.Record("storage commitment", fault)
	return pause, nil
}
