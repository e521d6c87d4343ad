package dimse

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

const (
	defaultTimeout = 2 * time.Minute
	// These are the ARTIM timer (PS3.8 9.1.5): the time for a request to arrive, and for a peer to disconnect.
	artimRequest = 10 * time.Second
	artimClose   = time.Second
)

var errReleased = fmt.Errorf("the association was released: %w", net.ErrClosed)

// link is one end of an association. It runs the state machine in the goroutine of its caller.
type link struct {
	wire  *wire
	in    *bufio.Reader
	state state
	err   error // why the association ended

	peer     *negotiation   // the peer's A-ASSOCIATE request or answer
	contexts []presentation // those accepted, each with one transfer syntax
	unread   int64          // the bytes that are left of the P-DATA-TF being read
	out      []byte         // the buffer for one outgoing P-DATA-TF
}

func newLink(conn net.Conn, timeout time.Duration) *link {
	w := &wire{Conn: conn, timeout: cmp.Or(timeout, defaultTimeout), ackNow: quickAck(conn)}
	return &link{wire: w, in: bufio.NewReaderSize(w, 32<<10)}
}

// watch makes the end of ctx interrupt the link, until the result is called.
func (l *link) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { l.wire.setFixedDeadline(time.Now()) })
}

// fire takes the action that the state table has for an event. If that action sends a PDU whose content
// varies, the caller gives it as outgoing; for a release or an abort, outgoing is nil.
func (l *link) fire(e event, outgoing []byte) error {
	act := transitions[e][l.state]
	if act == __ {
		return cmp.Or(l.err, net.ErrClosed)
	}
	effect := effects[act]
	// The ARTIM timer starts on entering Sta2 or Sta13, and stops on leaving Sta2.
	if effect.next != l.state {
		switch {
		case effect.next == sta2:
			l.wire.setFixedDeadline(time.Now().Add(min(artimRequest, l.wire.timeout)))
		case effect.next == sta13:
			l.wire.setFixedDeadline(time.Now().Add(artimClose))
		case l.state == sta2:
			l.wire.setFixedDeadline(time.Time{})
		}
	}
	l.state = effect.next
	if effect.sends != 0 {
		if outgoing == nil {
			outgoing = fixedPDU(act, e)
		}
		if _, err := l.wire.Write(outgoing); err != nil {
			// Part of the PDU may have been sent, so no A-ABORT can follow. Treat the connection as closed.
			return l.end(evt17, err)
		}
	}
	if l.state == sta1 {
		_ = l.wire.Close()
	}
	return nil
}

// fixedPDU makes a release or an abort. The sources and reasons are those of PS3.8 table 9-26.
func fixedPDU(act action, e event) []byte {
	const (
		provider     = 2 // the source: the upper layer itself
		unrecognised = 1 // the reason: an unrecognised PDU
		unexpected   = 2 // the reason: an unexpected PDU
	)
	switch {
	case act != aa7 && act != aa8:
		return pdu(effects[act].sends, 0, 0, 0, 0)
	case e == evt19:
		return pdu(pduAbort, 0, 0, provider, unrecognised)
	}
	return pdu(pduAbort, 0, 0, provider, unexpected)
}

// end fires an event that ends the association, and waits until the connection is closed.
// It returns the first cause that was given for the end.
func (l *link) end(e event, cause error) error {
	if l.err == nil {
		l.err = cause
	}
	l.fireWhileClosing(e)
	l.awaitClose()
	return l.err
}

// fireWhileClosing fires an event of an association that is ending. After an invalid PDU there is
// no telling where the next one starts, so it then discards all further input.
func (l *link) fireWhileClosing(e event) {
	_ = l.fire(e, nil)
	if e == evt19 && l.state == sta13 {
		_, _ = io.Copy(io.Discard, l.in)
	}
}

// awaitClose reads on in Sta13 until the peer disconnects or the ARTIM timer expires. Closing with
// input unread would reset the connection, and the peer might lose the last PDU that was sent to it.
func (l *link) awaitClose() {
	for l.state == sta13 {
		e, _, _ := l.read()
		l.fireWhileClosing(e)
	}
}

// abort ends the association with an A-ABORT.
func (l *link) abort(cause error) error { return l.end(evt15, cause) }

// readFailure returns the event for a read that failed, and its cause.
func (l *link) readFailure(err error) (event, error) {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return evt17, fmt.Errorf("the peer closed the connection: %w", io.ErrUnexpectedEOF)
	case !errors.Is(err, os.ErrDeadlineExceeded):
		return evt17, err
	case l.state == sta2 || l.state == sta13:
		return evt18, err
	}
	return evt15, err // the peer has been silent for too long, so abort
}

// read returns the next PDU as an event, with the error that it stands for, if any.
// Of a P-DATA-TF it reads only the header.
func (l *link) read() (event, *negotiation, error) {
	var header [headerSize]byte
	_, err := io.CopyN(io.Discard, l.in, l.unread)
	l.unread = 0
	if err == nil {
		_, err = io.ReadFull(l.in, header[:])
	}
	if err != nil {
		e, err := l.readFailure(err)
		return e, nil, err
	}
	kind := header[0]
	length := int64(binary.BigEndian.Uint32(header[2:]))
	e, known := arrivals[kind]
	negotiates := kind == pduAssociateRQ || kind == pduAssociateAC
	switch {
	case !known:
		return evt19, nil, violation("%02X is no type of PDU; does only one side use TLS?", kind)
	case kind == pduData: // it is streamed, so one beyond the Maximum Length does no harm
		l.unread = length
		return e, nil, nil
	case length > maxNegotiation || (!negotiates && length != 4): // every other PDU has a body of 4 bytes
		return evt19, nil, violation("a PDU of type %02X has %d bytes", kind, length)
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(l.in, body); err != nil {
		e, err := l.readFailure(err)
		return e, nil, err
	}
	switch {
	case negotiates:
		n, err := parseNegotiation(body)
		if err != nil {
			return evt19, nil, err
		}
		return e, n, nil
	case kind == pduAssociateRJ:
		return e, nil, &RejectError{Result: body[1], Source: body[2], Reason: body[3]}
	case kind == pduAbort:
		return e, nil, &AbortError{Source: body[2], Reason: body[3]}
	}
	return e, nil, nil
}

// hasInputWithin waits for input or a failure, and tells whether either has come in time. It consumes nothing.
func (l *link) hasInputWithin(wait time.Duration) bool {
	l.wire.pollUntil = time.Now().Add(wait)
	_, err := l.in.Peek(1)
	l.wire.pollUntil = time.Time{}
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

// await takes one PDU through the state machine. It returns an error once the association is over.
func (l *link) await() error {
	if l.err != nil {
		return l.err
	}
	e, n, err := l.read()
	act := transitions[e][l.state]
	switch {
	case err != nil:
		return l.end(e, err)
	case act == aa1 || act == aa8:
		return l.end(e, violation("a PDU came out of turn (Evt%d in Sta%d)", e+1, l.state+1))
	case act == ar3:
		return l.end(e, errReleased)
	case n != nil:
		l.peer = n
	}
	if err := l.fire(e, nil); err != nil {
		return err
	}
	// A request for release is always granted.
	switch l.state {
	case sta8:
		return l.end(evt14, errReleased)
	case sta9: // both sides asked at once, so the peer's answer is still to come
		return l.fire(evt14, nil)
	}
	return nil
}
