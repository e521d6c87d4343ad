package archive

import (
	"context"
	"errors"
	"time"

	"example.com/akin/dimse"
)

// sameAssociationWait is how long Akin keeps an association open for a result. After that the archive opens its own.
const sameAssociationWait = 10 * time.Second

// ErrNoCommitment means that the archive does not offer storage commitment.
var ErrNoCommitment = errors.New("the archive does not accept the Storage Commitment Push Model")

// Committer is an archive that Akin can ask for storage commitment.
type Committer interface {
	// RequestCommitment returns nil if the archive has taken the request, or else an error such as [ErrNoCommitment].
	RequestCommitment(ctx context.Context, request CommitmentRequest) error
}

// CommitmentRequest is a request for storage commitment, with what to do on its way.
type CommitmentRequest struct {
	dimse.Commitment
	// BeforeSending is called once the archive is known to offer commitment. From then on a result may come at any time.
	BeforeSending func() error
	// Take gets a result that comes on the same association.
	Take dimse.ResultFunc
	// Answered tells whether the result has come by another association, so that this one can end.
	Answered func() bool
}

// RequestCommitment implements [Committer] by N-ACTION.
func (d *dimseArchive) RequestCommitment(ctx context.Context, request CommitmentRequest) error {
	// Some archives reject an association of which they accept nothing, and that would look like a fault.
	proposals := []dimse.Proposal{{SOPClassUID: dimse.StorageCommitment}, {SOPClassUID: dimse.Verification}}
	return d.withAssociation(ctx, proposals, func(a *dimse.Association) error {
		const anySyntax = ""
		if !a.Accepts(dimse.StorageCommitment, anySyntax) {
			return ErrNoCommitment
		}
		if err := request.BeforeSending(); err != nil {
			return err
		}
		taken := false
		take := func(ctx context.Context, result dimse.Commitment) error {
			taken = taken || result.TransactionUID == request.TransactionUID
			return request.Take(ctx, result)
		}
		if err := a.RequestCommitment(ctx, request.Commitment, take); err != nil {
			return err
		}

		deadline := time.Now().Add(min(sameAssociationWait, d.cfg.CommitmentWait.Duration))
		for !taken && !request.Answered() && time.Now().Before(deadline) {
			if a.AwaitCommitment(ctx, take) != nil {
				// The archive may end the association, and still send its result on another.
				break
			}
		}
		return nil
	})
}
