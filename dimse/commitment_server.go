package dimse

import (
	"context"
	"os"
	"slices"
	"time"
)

// CommitmentProvider decides on the requests for storage commitment that a [Server] gets.
// Its methods are called from many goroutines at once.
type CommitmentProvider interface {
	// Request takes a request from a calling AE title at a network address. Its error is answered as a [StoreFunc]'s is.
	// If sameAssociation is true, the server sends the result for as long as the association lasts.
	// Otherwise that is left to the provider.
	Request(ctx context.Context, calling, address string, request Commitment) (sameAssociation bool, err error)
	// Result returns the result of a request, or nil while there is none.
	Result(ctx context.Context, calling, transactionUID string) *Commitment
	// Delivered tells that the user has taken a result.
	Delivered(ctx context.Context, calling, transactionUID string)
}

// owedResults are the results that a server has yet to send on one association.
type owedResults struct {
	provider CommitmentProvider
	link     *link
	// context is the presentation context of the requests.
	context      presentation
	transactions []string
	// sent is the transaction whose result the peer has yet to acknowledge, or "". Only one may be outstanding.
	sent   string
	lastID uint16
}

// serveAction answers an N-ACTION-RQ. It returns an error only if the association is over.
func (o *owedResults) serveAction(ctx context.Context, m *message) error {
	l := o.link
	return l.serveCommitment(m, func(request Commitment) error {
		switch {
		case m.text(requestedInstance) != commitmentInstance:
			return &StatusError{Status: NoSuchInstance, Comment: "the SOP instance is not " + commitmentInstance}
		case m.number(actionType) != requestCommitment:
			return &StatusError{Status: NoSuchAction}
		case len(request.Referenced) == 0:
			return &StatusError{Status: InvalidArgument, Comment: "the Referenced SOP Sequence is missing"}
		}
		sameAssociation, err := o.provider.Request(ctx, l.peer.calling, l.wire.RemoteAddr().String(), request)
		if err == nil && sameAssociation && !slices.Contains(o.transactions, request.TransactionUID) {
			o.context = m.context
			o.transactions = append(o.transactions, request.TransactionUID)
		}
		return err
	})
}

// sendWhileIdle waits for a result and sends it, unless the peer sends something first.
// It returns an error only if the association is over.
func (o *owedResults) sendWhileIdle(ctx context.Context) error {
	if len(o.transactions) == 0 || o.sent != "" {
		return nil
	}
	l := o.link
	idleSince := time.Now()
	for ctx.Err() == nil && !l.hasInputWithin(inputPoll) {
		if time.Since(idleSince) > l.wire.timeout {
			return l.abort(os.ErrDeadlineExceeded)
		}
		for n, transaction := range o.transactions {
			result := o.provider.Result(ctx, l.peer.calling, transaction)
			if result != nil {
				o.transactions = slices.Delete(o.transactions, n, n+1)
				return o.send(*result)
			}
		}
	}
	return nil
}

func (o *owedResults) send(result Commitment) error {
	o.sent = result.TransactionUID
	o.lastID++
	request := result.eventReport()
	request[messageID] = encodeUint16(o.lastID)
	return o.link.send(o.context, request, result.encode(o.context.TransferSyntaxes[0]))
}

// isAcknowledgement tells whether a message is the response to the result that was sent last.
func (o *owedResults) isAcknowledgement(m *message) bool {
	return o.sent != "" && m.number(commandField) == nEventReport|responseBit && m.number(respondedTo) == o.lastID
}

func (o *owedResults) takeAcknowledgement(ctx context.Context, m *message) error {
	if m.status() == Success || m.status().Warning() {
		o.provider.Delivered(ctx, o.link.peer.calling, o.sent)
	}
	o.sent = ""
	return m.data.discard()
}
