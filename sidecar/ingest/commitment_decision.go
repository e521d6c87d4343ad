package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// arrivalTime is how long a modality's request waits for its instances to reach the archive.
const arrivalTime = time.Hour

// errNotYet tells that an instance may still become safe.
var errNotYet = errors.New("the instance has not been read back from the archive yet")

// deadline returns the time at which all that is not yet safe fails.
func (p *commitmentProvider) deadline(owed *record.OwedCommitment) time.Time {
	return owed.Received.Add(arrivalTime + p.link.Config.CommitmentWait.Duration)
}

// decide takes a modality's request as far toward its result as is possible now.
func (p *commitmentProvider) decide(ctx context.Context, owed *record.OwedCommitment) error {
	late := time.Now().After(p.deadline(owed))
	relayed := owed.Stage == record.CommitmentRelayed
	if late && (relayed || p.link.CheckReachable(ctx) != nil) {
		return p.conclude(ctx, owed, failAll)
	}
	if relayed {
		return p.postpone(ctx, owed)
	}
	if err := p.checkItems(ctx, owed, late); err != nil {
		return err
	}
	if slices.ContainsFunc(owed.Items, func(item record.CommitmentItem) bool { return !item.Checked }) {
		return p.postpone(ctx, owed)
	}
	return p.relay(ctx, owed)
}

// failAll and keepAsChecked give the reasons for [commitmentProvider.conclude] where the archive has given none.
func failAll(string) dimse.Status { return dimse.ProcessingFailure }

func keepAsChecked(string) dimse.Status { return dimse.Success }

// checkItems checks the instances in order, up to the first that may still become safe. If it is late, those fail.
func (p *commitmentProvider) checkItems(ctx context.Context, owed *record.OwedCommitment, late bool) error {
	if err := p.parts.Spool.Record(ctx); err != nil {
		return err
	}
	for n, item := range owed.Items {
		if item.Checked {
			continue
		}
		reason, err := p.check(ctx, item)
		switch {
		case errors.Is(err, errNotYet) && late:
			reason = dimse.ProcessingFailure
		case errors.Is(err, errNotYet):
			return nil
		case err != nil:
			return err
		}
		owed.Items[n].Checked = true
		owed.Items[n].FailureReason = uint16(reason)
	}
	return nil
}

// check returns [dimse.Success] if the archive has an instance whole, and nothing under its UID is left in the spool.
// Otherwise it returns the Failure Reason, or [errNotYet].
func (p *commitmentProvider) check(ctx context.Context, item record.CommitmentItem) (dimse.Status, error) {
	originals, err := p.parts.Store.OriginalsWithUID(ctx, p.name, item.SOPInstanceUID)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(originals, func(o *record.Original) bool { return o.Clash != "" }) {
		// The archive has another object under the UID.
		return dimse.ProcessingFailure, nil
	}
	if len(originals) > 0 {
		return 0, errNotYet
	}

	// A request names no study or series, without which an archive cannot be asked. An instance's event tells them.
	eventsWait := p.waitingEvents(ctx)[p.name] > 0
	known, err := p.knownAs(ctx, item.SOPInstanceUID)
	switch {
	case err != nil:
		return 0, err
	case known == nil && eventsWait:
		return 0, errNotYet
	case known == nil:
		return dimse.NoSuchInstance, nil
	}

	file, err := p.link.Archive.Fetch(ctx, *known)
	if errors.Is(err, archive.ErrAbsent) {
		return dimse.NoSuchInstance, nil
	}
	if err != nil {
		p.link.Log.Warn("storage commitment waits, as an instance cannot be read back",
			"instance", item.SOPInstanceUID, "error", err)
		return 0, errNotYet
	}
	return checkReadBack(file, item), nil
}

func checkReadBack(file []byte, item record.CommitmentItem) dimse.Status {
	defer intake.ReserveInflation(file)()
	object, err := dicomio.Parse(file)
	if err != nil {
		return dimse.ProcessingFailure
	}
	archived := intake.Name(object.Dataset)
	switch {
	case archived.SOPInstanceUID != item.SOPInstanceUID:
		return dimse.NoSuchInstance
	case archived.SOPClassUID != item.SOPClassUID:
		return dimse.ClassInstanceConflict
	}
	return dimse.Success
}

// relay asks the archive for its own commitment to the instances that have passed. The spool's commitments do not
// cover them all, since a modality may have sent some to the archive alone.
func (p *commitmentProvider) relay(ctx context.Context, owed *record.OwedCommitment) error {
	passed := resultOf(owed).Referenced
	if len(passed) == 0 {
		return p.conclude(ctx, owed, keepAsChecked)
	}

	needless, err := p.requestCommitment(ctx, archive.CommitmentRequest{
		Commitment: dimse.Commitment{TransactionUID: owed.RelayUID, Referenced: passed},
		BeforeSending: func() error {
			owed.Stage = record.CommitmentRelayed
			return p.parts.Store.SaveOwedCommitment(ctx, owed, record.CommitmentChecking)
		},
		Answered: func() bool {
			_, err := p.parts.Store.RelayedCommitment(ctx, owed.RelayUID)
			return errors.Is(err, record.ErrNotFound)
		},
	})
	if needless {
		return p.conclude(ctx, owed, keepAsChecked)
	}
	if err == nil {
		return nil
	}
	p.link.Log.Warn("the archive has not taken a modality's request for storage commitment", "error", err)
	// The modality keeps its copies, and may ask again.
	return p.conclude(ctx, owed, failAll)
}

// takeRelayedResult takes the archive's result for a modality's request. It ignores one that nothing waits for,
// since an archive may repeat a result, or answer a request that a later one has settled.
func (in *Ingest) takeRelayedResult(ctx context.Context, result dimse.Commitment) error {
	owed, err := in.parts.Store.RelayedCommitment(ctx, result.TransactionUID)
	if errors.Is(err, record.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	lane := in.Lane(owed.Archive)
	if lane == nil {
		return nil
	}
	if err := in.noteAnswered(ctx, owed.Archive); err != nil {
		return err
	}
	return lane.provider.conclude(ctx, owed, failureReasons(result))
}

// conclude makes a request's result ready. Each instance that has not failed yet gets the reason that reasonFor gives.
func (p *commitmentProvider) conclude(
	ctx context.Context, owed *record.OwedCommitment, reasonFor func(uid string) dimse.Status,
) error {
	for n, item := range owed.Items {
		if item.FailureReason == 0 {
			owed.Items[n].FailureReason = uint16(reasonFor(item.SOPInstanceUID))
		}
	}
	from := owed.Stage
	owed.Stage = record.CommitmentDecided
	owed.Due = time.Now()
	if p.parts.Config.DICOM.Modality(owed.Caller) == nil {
		owed.Due = owed.Due.Add(sameAssociationTime)
	}
	defer p.changed.Raise()
	return p.parts.Store.SaveOwedCommitment(ctx, owed, from)
}
