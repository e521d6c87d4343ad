package dimse

import (
	"bytes"
	"context"
	"errors"
	"io"

	"example.com/akin/dicomio"
)

// Object is the subject of a C-STORE.
type Object struct {
	SOPClassUID, SOPInstanceUID, TransferSyntax string
	// Data is the encoded data set, without file meta information.
	Data io.Reader

	// Sender is the AE title of the peer from which the object comes.
	Sender string
	// Address is that peer's network address, with its port.
	Address string
	// MoveOriginator is the AE title whose C-MOVE the sender is serving, if it says so.
	MoveOriginator string
}

// File returns the object as a Part 10 file. Reading it consumes Data.
func (o *Object) File() (io.Reader, error) {
	meta, err := dicomio.EncodeMeta(o.SOPClassUID, o.SOPInstanceUID, o.TransferSyntax)
	return io.MultiReader(bytes.NewReader(meta), o.Data), err
}

// StoreFunc takes an object as it arrives. Both its UIDs satisfy [dicomio.SafeUID].
// Reading gives [io.EOF] only if the whole object came. The sender is told of
// success when the function returns nil, and may then delete its own copy.
// An error other than a [*StatusError] is answered as [ProcessingFailure].
type StoreFunc func(ctx context.Context, object *Object) error

// serveStore answers a C-STORE-RQ (PS3.7 9.3.1). It returns an error only if the association is over.
func (l *link) serveStore(ctx context.Context, m *message, sender string, store StoreFunc) error {
	object := &Object{
		SOPClassUID:    m.text(affectedClass),
		SOPInstanceUID: m.text(affectedInstance),
		TransferSyntax: m.context.TransferSyntaxes[0],
		Data:           m.data,
		Sender:         sender,
		Address:        l.wire.RemoteAddr().String(),
		MoveOriginator: m.text(moveOriginator),
	}
	var answer *StatusError
	switch {
	case object.SOPClassUID != m.context.SOPClassUID || !isStorage(object.SOPClassUID):
		answer = &StatusError{Status: ClassNotSupported, Comment: "the SOP class is not that of the presentation context"}
	case !dicomio.SafeUID(object.SOPInstanceUID):
		answer = &StatusError{Status: InvalidInstance, Comment: "the SOP Instance UID is malformed"}
	case !m.hasDataSet():
		answer = &StatusError{Status: CannotUnderstand, Comment: "the request has no data set"}
	default:
		answer = answerFor(store(ctx, object))
	}
	return l.answer(m, answer.Status, answer.Comment)
}

// answerFor returns the answer to a C-STORE for the result of a [StoreFunc]. An error is never answered as success.
func answerFor(err error) *StatusError {
	if err == nil {
		return &StatusError{Status: Success}
	}
	chosen, ok := errors.AsType[*StatusError](err)
	if ok && chosen.Status != Success {
		return chosen
	}
	return &StatusError{Status: ProcessingFailure}
}

// answer responds once all of the request has arrived.
func (l *link) answer(m *message, status Status, comment string) error {
	if err := m.data.discard(); err != nil {
		return err
	}
	return l.send(m.context, m.response(status, comment), nil)
}
