package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

// A modality may delete its own copy once Akin commits to an instance. The spool is no archive, so Akin commits only
// to what it has read back from the archive, and to which the archive commits too where it offers that.
// A request is in the database from its N-ACTION until the modality has the result.

const (
	// maxOwed is how many requests of one modality may wait.
	maxOwed = 10_000
	// resultLifetime is how long after its deadline a result waits for a modality that does not take it.
	resultLifetime = 24 * time.Hour
	// modalityTimeout is how long a modality may be silent, while the results for the others wait.
	modalityTimeout = 15 * time.Second
	// sameAssociationTime is how long a result is left to the association of its request before that is a fault.
	sameAssociationTime = 5 * time.Second
	// deliveryActivity and a modality's AE title name the fault of a result that does not reach it.
	deliveryActivity = "storage commitment for "
)

// RequestCommitment takes a modality's request for storage commitment. It returns once that can no longer be lost.
func (l *Lane) RequestCommitment(ctx context.Context, caller string, request dimse.Commitment) error {
	db := l.indexer.parts.Store
	waiting, err := db.CountOwedCommitments(ctx, caller)
	if err != nil {
		return err
	}
	if waiting >= maxOwed {
		return &dimse.StatusError{Status: dimse.ResourceLimitation, Comment: "too many results have not been taken"}
	}
	owed := &record.OwedCommitment{
		Caller:         caller,
		Archive:        l.indexer.name,
		TransactionUID: request.TransactionUID,
		RelayUID:       dicomio.NewUID(),
		Stage:          record.CommitmentChecking,
		Received:       time.Now(),
	}
	for _, r := range request.Referenced {
		owed.Items = append(owed.Items, record.CommitmentItem{SOPClassUID: r.SOPClassUID, SOPInstanceUID: r.SOPInstanceUID})
	}
	defer l.provider.changed.Raise()
	return db.AddOwedCommitment(ctx, owed)
}

// CommitmentResult returns the result of a modality's request, or [record.ErrNotFound] while there is none.
func (in *Ingest) CommitmentResult(ctx context.Context, caller, transactionUID string) (*dimse.Commitment, error) {
	owed, err := in.parts.Store.DecidedCommitment(ctx, caller, transactionUID)
	if err != nil {
		return nil, err
	}
	return new(resultOf(owed)), nil
}

// CommitmentDelivered records that a modality has taken a result.
func (in *Ingest) CommitmentDelivered(ctx context.Context, caller, transactionUID string) error {
	return in.parts.Store.RemoveOwedCommitment(ctx, caller, transactionUID)
}

// resultOf sorts the instances of a request into those that have failed and the rest.
func resultOf(owed *record.OwedCommitment) dimse.Commitment {
	result := dimse.Commitment{TransactionUID: owed.TransactionUID}
	for _, item := range owed.Items {
		r := dimse.Reference{
			SOPClassUID:    item.SOPClassUID,
			SOPInstanceUID: item.SOPInstanceUID,
			FailureReason:  dimse.Status(item.FailureReason),
		}
		if r.FailureReason == dimse.Success {
			result.Referenced = append(result.Referenced, r)
		} else {
			result.Failed = append(result.Failed, r)
		}
	}
	return result
}

// commitmentProvider works on the requests of the modalities that push to one archive.
type commitmentProvider struct {
	*indexer
	// changed is raised when a request has come, or the archive's result for one.
	changed *background.Signal
	// unreached has the AE titles of the modalities whose results show as a fault.
	unreached map[string]bool
}

func (p *commitmentProvider) run(ctx context.Context) {
	p.unreached = map[string]bool{}
	p.link.Monitor.Repeat(ctx, "answering requests for storage commitment", p.changed, p.advanceDue)
}

func (p *commitmentProvider) advanceDue(ctx context.Context) (time.Duration, error) {
	if err := p.clearSettledFaults(ctx); err != nil {
		return 0, err
	}
	due, err := p.parts.Store.DueCommitments(ctx, p.name, time.Now())
	if err != nil || len(due) == 0 {
		return time.Second, err
	}
	for _, owed := range due {
		advance := p.decide
		if owed.Stage == record.CommitmentDecided {
			advance = p.deliver
		}
		if err := advance(ctx, owed); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// clearSettledFaults ends the fault of each modality for which no result waits. The DICOM port of any node may have
// delivered the last one.
func (p *commitmentProvider) clearSettledFaults(ctx context.Context) error {
	for caller := range p.unreached {
		waiting, err := p.parts.Store.CountOwedCommitments(ctx, caller)
		if err != nil {
			return err
		}
		if waiting == 0 {
			p.link.Monitor.Record(deliveryActivity+caller, nil)
			delete(p.unreached, caller)
		}
	}
	return nil
}

// postpone saves a request that stays in its stage. The longer it has waited, the less often it is looked at.
func (p *commitmentProvider) postpone(ctx context.Context, owed *record.OwedCommitment) error {
	pause := min(time.Second+time.Since(owed.Received)/10, time.Minute)
	owed.Due = time.Now().Add(pause)
	return p.parts.Store.SaveOwedCommitment(ctx, owed, owed.Stage)
}

// deliver sends a result to a modality whose address is configured. Any other gets it from the DICOM port.
func (p *commitmentProvider) deliver(ctx context.Context, owed *record.OwedCommitment) error {
	if time.Since(p.deadline(owed)) > resultLifetime {
		p.link.Log.Warn("a result of storage commitment was never taken, and is dropped", "modality", owed.Caller)
		return p.CommitmentDelivered(ctx, owed.Caller, owed.TransactionUID)
	}
	err := p.sendResult(ctx, owed)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	p.link.Monitor.Record(deliveryActivity+owed.Caller, err)
	if err != nil {
		p.unreached[owed.Caller] = true
		return p.postpone(ctx, owed)
	}
	return p.CommitmentDelivered(ctx, owed.Caller, owed.TransactionUID)
}

func (p *commitmentProvider) sendResult(ctx context.Context, owed *record.OwedCommitment) error {
	modality := p.parts.Config.DICOM.Modality(owed.Caller)
	if modality == nil {
		return errors.New("the modality did not wait for its result; name its address in [[dicom.modalities]]")
	}
	dialer := dimse.Dialer{CalledAE: owed.Caller, CallingAE: p.parts.Config.DICOM.AETitle, Timeout: modalityTimeout}
	dialer.Address, dialer.TLS = modality.Node()
	association, err := dialer.Dial(ctx, dimse.Proposal{SOPClassUID: dimse.StorageCommitment, Receive: true})
	if err != nil {
		return fmt.Errorf("sending the result: %w", err)
	}
	defer association.Close()
	return association.ReportCommitment(ctx, resultOf(owed))
}
