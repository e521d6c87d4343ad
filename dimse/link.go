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
	"sync"
	"time"
)

const (
	defaultTimeout = 2 * time.Minute
	// The ARTIM timer (PS3.8 9.1.5), for a request to arrive and for a peer to hang up.
	artimRequest = 10 * time.Second
	artimClose   = time.Second
)

var errReleased = fmt.Errorf("the association was released: %w", net.ErrClosed)

// wire is a connection on which every read and write has a time limit.
type wire struct {
	net.Conn
	timeout time.Duration
	ackNow  func()

	mu    sync.Mutex
	limit time.Time // if set, it takes the place of the timeout
}

func (w *wire) arm() {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.SetDeadline(cmp.Or(w.limit, time.Now().Add(w.timeout))) // the read or write reports a closed connection
}

// limitTo also reaches a read or write that is under way.
func (w *wire) limitTo(limit time.Time) {
	w.mu.Lock()
	w.limit = limit
	w.mu.Unlock()
	w.arm()
}

func (w *wire) Read(p []byte) (int, error) {
	w.arm()
	w.ackNow()
	return w.Conn.Read(p)
}

func (w *wire) Write(p []byte) (int, error) {
	w.arm()
	return w.Conn.Write(p)
}

// link is one end of an association. It runs the state machine in the goroutine of its caller.
type link struct {
	wire  *wire
	in    *bufio.Reader
	state state
	err   error // why the association ended

	peer     *negotiation
	contexts []presentation // those accepted, each with one transfer syntax
	unread   int64          // what is left of the P-DATA-TF being read
	out      []byte
}

func newLink(conn net.Conn, timeout time.Duration) *link {
	w := &wire{Conn: conn, timeout: cmp.Or(timeout, defaultTimeout), ackNow: quickAck(conn)}
	return &link{wire: w, in: bufio.NewReaderSize(w, 32<<10)}
}

// watch makes the end of ctx interrupt the link, until the result is called.
func (l *link) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { l.wire.limitTo(time.Now()) })
}

// fire takes the action that the table has for an event. made is the PDU to send, where its content varies.
func (l *link) fire(e event, made []byte) error {
	act := transitions[e][l.state]
	if act == __ {
		return cmp.Or(l.err, net.ErrClosed)
	}
	effect := effects[act]
	if effect.next != l.state {
		switch {
		case effect.next == sta2:
			l.wire.limitTo(time.Now().Add(min(artimRequest, l.wire.timeout)))
		case effect.next == sta13:
			l.wire.limitTo(time.Now().Add(artimClose))
		case l.state == sta2:
			l.wire.limitTo(time.Time{})
		}
	}
	l.state = effect.next
	if effect.sends != 0 {
		if made == nil {
			made = fixedPDU(act, e)
		}
		if _, err := l.wire.Write(made); err != nil { // part of a PDU may be out, so no A-ABORT can follow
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
	const provider, unrecognised, unexpected = 2, 1, 2
	switch {
	case act != aa7 && act != aa8:
		return pdu(effects[act].sends, 0, 0, 0, 0)
	case e == evt19:
		return pdu(pduAbort, 0, 0, provider, unrecognised)
	}
	return pdu(pduAbort, 0, 0, provider, unexpected)
}

// end fires an event that ends the association, and sees the connection closed. It returns the first cause.
func (l *link) end(e event, cause error) error {
	l.err = cmp.Or(l.err, cause)
	l.wind(e)
	l.linger()
	return l.err
}

// wind fires an event on the way to Sta1. After an invalid PDU, no further one can be told apart.
func (l *link) wind(e event) {
	_ = l.fire(e, nil)
	if e == evt19 && l.state == sta13 {
		_, _ = io.Copy(io.Discard, l.in)
	}
}

// linger waits in Sta13, since closing with data unread could destroy the last PDU before the peer has it.
func (l *link) linger() {
	for l.state == sta13 {
		e, _, _ := l.read()
		l.wind(e)
	}
}

func (l *link) abort(cause error) error { return l.end(evt15, cause) }

// broken returns the event for a read that failed, and its cause.
func (l *link) broken(err error) (event, error) {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return evt17, fmt.Errorf("the peer closed the connection: %w", io.ErrUnexpectedEOF)
	case !errors.Is(err, os.ErrDeadlineExceeded):
		return evt17, err
	case l.state == sta2 || l.state == sta13:
		return evt18, err
	}
	return evt15, err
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
		e, err := l.broken(err)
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
	case length > maxNegotiation || (!negotiates && length != 4):
		return evt19, nil, violation("a PDU of type %02X has %d bytes", kind, length)
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(l.in, body); err != nil {
		e, err := l.broken(err)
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
	switch l.state {
	case sta8:
		return l.end(evt14, errReleased)
	case sta9:
		return l.fire(evt14, nil)
	}
	return nil
}
