package dimse

import (
	"context"
	"time"

	"example.com/akin/dicomio"
)

// ResultFunc takes the result of a storage commitment. The provider is told of success when it returns nil.
// An error other than a [*StatusError] is answered as [ProcessingFailure].
type ResultFunc func(ctx context.Context, result Commitment) error

// RequestCommitment makes an N-ACTION, which needs a context for [StorageCommitment] in implicit VR.
// Success means only that the provider has the request. If the result overtakes that answer, it goes to take.
func (a *Association) RequestCommitment(ctx context.Context, request Commitment, take ResultFunc) error {
	last, err := a.perform(ctx, operation{
		field:   nAction,
		class:   StorageCommitment,
		syntax:  dicomio.ImplicitLittleEndian,
		dataSet: request.encode(dicomio.ImplicitLittleEndian),
		result:  take,
		command: command{
			requestedInstance: padded(commitmentInstance, 0),
			actionType:        encodeUint16(requestCommitment),
		},
	})
	if err != nil {
		return err
	}
	return last.failure()
}

// AwaitCommitment waits for a result on this association, and gives it to take. If none has begun to arrive within
// a short time, it returns nil, and the association is still usable.
func (a *Association) AwaitCommitment(ctx context.Context, take ResultFunc) error {
	l := a.link
	if !l.hasInputWithin(inputPoll) {
		return ctx.Err()
	}
	return a.during(ctx, func() error {
		m, err := l.receive()
		if err != nil {
			return err
		}
		if m.number(commandField) != nEventReport {
			return l.abort(violation("command %04X came in place of a result", m.number(commandField)))
		}
		return l.serveResult(ctx, m, take)
	})
}

// ReportCommitment makes an N-EVENT-REPORT. It needs a context for [StorageCommitment] in implicit VR,
// with [Proposal.Receive].
func (a *Association) ReportCommitment(ctx context.Context, result Commitment) error {
	last, err := a.perform(ctx, operation{
		field:   nEventReport,
		class:   StorageCommitment,
		syntax:  dicomio.ImplicitLittleEndian,
		dataSet: result.encode(dicomio.ImplicitLittleEndian),
		command: result.eventReport(),
	})
	if err != nil || last.status().Warning() {
		return err
	}
	return last.failure()
}

// serveResult answers an N-EVENT-REPORT-RQ. It returns an error only if the association is over.
func (l *link) serveResult(ctx context.Context, m *message, take ResultFunc) error {
	return l.serveCommitment(m, func(result Commitment) error { return take(ctx, result) })
}

// inputPoll is how long one end waits for a message before it looks whether it has something else to do.
const inputPoll = 100 * time.Millisecond
