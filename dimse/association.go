package dimse

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"example.com/akin/dicomio"
)

// Dialer holds what is needed to open an association with a peer.
type Dialer struct {
	// Address is a host and port.
	Address string
	// CalledAE is the peer's title, and CallingAE our own.
	CalledAE, CallingAE string
	// TLS is nil for plain traffic.
	TLS *tls.Config
	// Timeout is how long the peer may be silent; 0 is two minutes.
	Timeout time.Duration
}

// Association is an association that we asked for. It serves one goroutine at a
// time. The end of an operation's context aborts it.
type Association struct {
	link   *link
	called string
	lastID uint16
}

// Dial opens an association with 1 to 128 presentation contexts. It succeeds even if the peer accepts none.
func (d Dialer) Dial(ctx context.Context, proposals ...Proposal) (*Association, error) {
	if !ValidAETitle(d.CalledAE) || !ValidAETitle(d.CallingAE) {
		return nil, fmt.Errorf("%q and %q are not both AE titles", d.CalledAE, d.CallingAE)
	}
	if len(proposals) == 0 || len(proposals) > 128 {
		return nil, fmt.Errorf("an association has 1 to 128 presentation contexts, not %d", len(proposals))
	}
	request := &negotiation{called: d.CalledAE, calling: d.CallingAE}
	for i, p := range proposals {
		if p.TransferSyntaxes == nil {
			p.TransferSyntaxes = []string{dicomio.ImplicitLittleEndian}
		}
		if !dicomio.ValidUID(p.SOPClassUID) {
			return nil, fmt.Errorf("the SOP class %.64q is no UID", p.SOPClassUID)
		}
		id := byte(2*i + 1) // the IDs of presentation contexts are odd
		request.contexts = append(request.contexts, presentation{id: id, Proposal: p})
	}
	plain := &net.Dialer{Timeout: min(artimRequest, cmp.Or(d.Timeout, defaultTimeout))}
	dial := plain.DialContext
	if d.TLS != nil {
		dial = (&tls.Dialer{NetDialer: plain, Config: d.TLS}).DialContext
	}
	conn, err := dial(ctx, "tcp", d.Address)
	if err != nil {
		return nil, err
	}
	a := &Association{link: newLink(conn, d.Timeout), called: d.CalledAE}
	if err := a.during(ctx, func() error { return a.negotiate(request) }); err != nil {
		return nil, fmt.Errorf("%s at %s: %w", d.CalledAE, d.Address, err)
	}
	return a, nil
}

// negotiate sends the A-ASSOCIATE-RQ, and keeps the presentation contexts that the peer accepts.
func (a *Association) negotiate(request *negotiation) error {
	l := a.link
	if err := l.fire(evt1, nil); err != nil {
		return err
	}
	if err := l.fire(evt2, request.encode(pduAssociateRQ)); err != nil {
		return err
	}
	if err := l.await(); err != nil {
		return err
	}
	for _, c := range l.peer.contexts {
		if c.result != accepted {
			continue
		}
		at := int(c.id / 2)
		knownID := c.id%2 == 1 && at < len(request.contexts)
		asProposed := knownID && len(c.TransferSyntaxes) == 1 &&
			slices.Contains(request.contexts[at].TransferSyntaxes, c.TransferSyntaxes[0])
		if !asProposed {
			return l.abort(violation("it accepted presentation context %d in a form that was not proposed", c.id))
		}
		c.SOPClassUID = request.contexts[at].SOPClassUID
		l.contexts = append(l.contexts, c)
	}
	return nil
}

// during runs an exchange of messages. If ctx ends meanwhile, it interrupts the exchange and aborts the association.
func (a *Association) during(ctx context.Context, exchange func() error) error {
	stop := a.link.watch(ctx)
	err := exchange()
	interrupted := !stop()
	if interrupted {
		_ = a.link.abort(ctx.Err())
		return ctx.Err()
	}
	return err
}

// Err returns why the association has ended, or nil while it is usable.
func (a *Association) Err() error { return a.link.err }

// Close releases the association, and in any case closes the connection.
func (a *Association) Close() error {
	l := a.link
	if l.err != nil {
		return nil
	}
	l.wire.setFixedDeadline(time.Now().Add(min(artimRequest, l.wire.timeout)))
	err := l.fire(evt11, nil)
	for err == nil {
		err = l.await()
	}
	if errors.Is(err, errReleased) {
		return nil
	}
	return err
}

// Accepts tells whether the peer has accepted a SOP class in a transfer syntax.
func (a *Association) Accepts(class, syntax string) bool {
	_, err := a.accepted(class, syntax)
	return err == nil
}

// accepted returns the accepted presentation context for a SOP class and transfer syntax.
// An empty syntax matches any.
func (a *Association) accepted(class, syntax string) (presentation, error) {
	for _, c := range a.link.contexts {
		if c.SOPClassUID == class && (syntax == "" || c.TransferSyntaxes[0] == syntax) {
			return c, nil
		}
	}
	return presentation{}, fmt.Errorf("%w for %s in %s", ErrNotAccepted, class, cmp.Or(syntax, "any transfer syntax"))
}

// operation is a request, and what to do with the messages before its last response.
type operation struct {
	field   uint16 // the Command Field, such as cFind
	class   string
	syntax  string // the transfer syntax of dataSet, or "" for any
	command command
	dataSet io.Reader
	// pending is called for each response that is not the last, and may read its data set.
	pending func(*message) error
	// store takes the objects that a C-GET brings, each as a C-STORE sub-operation.
	store StoreFunc
	// result takes a result of storage commitment that comes before the response to its request.
	result ResultFunc
}

// perform sends a request and returns its last response.
func (a *Association) perform(ctx context.Context, op operation) (last command, err error) {
	c, err := a.accepted(op.class, op.syntax)
	if err != nil {
		return nil, err
	}
	a.lastID++
	l := a.link
	request := op.command
	request[commandField] = encodeUint16(op.field)
	request[messageID] = encodeUint16(a.lastID)
	switch op.field {
	case nAction:
		request[requestedClass] = padded(op.class, 0)
	case cEcho, nEventReport:
		request[affectedClass] = padded(op.class, 0)
	default:
		const mediumPriority = 0
		request[affectedClass] = padded(op.class, 0)
		request[priority] = encodeUint16(mediumPriority)
	}
	err = a.during(ctx, func() error {
		err := l.send(c, request, op.dataSet)
		for err == nil && last == nil {
			last, err = a.follow(ctx, op)
		}
		return err
	})
	return last, err
}

// follow handles one message of an operation, and returns it if it is the last.
func (a *Association) follow(ctx context.Context, op operation) (command, error) {
	l := a.link
	m, err := l.receive()
	switch {
	case err != nil:
		return nil, err
	case m.number(commandField) == cStore && op.store != nil:
		return nil, l.serveStore(ctx, m, a.called, op.store)
	case m.number(commandField) == nEventReport && op.result != nil:
		return nil, l.serveResult(ctx, m, op.result)
	case m.number(commandField) != op.field|responseBit || m.number(respondedTo) != a.lastID:
		return nil, l.abort(violation("command %04X does not answer the request", m.number(commandField)))
	case !m.status().pending():
		return m.command, m.data.discard()
	case op.pending != nil:
		if err := op.pending(m); err != nil {
			return nil, l.abort(err)
		}
	}
	return nil, m.data.discard()
}

// Echo makes a C-ECHO. It needs a context for [Verification].
func (a *Association) Echo(ctx context.Context) error {
	last, err := a.perform(ctx, operation{field: cEcho, class: Verification, command: command{}})
	if err != nil {
		return err
	}
	return last.failure()
}

// Store makes a C-STORE, and takes a warning for success. An object in explicit VR
// little endian is converted if the peer accepts only implicit VR, as old ones do.
func (a *Association) Store(ctx context.Context, object *Object) error {
	op := operation{
		field:   cStore,
		class:   object.SOPClassUID,
		syntax:  object.TransferSyntax,
		dataSet: object.Data,
		command: command{affectedInstance: padded(object.SOPInstanceUID, 0)},
	}
	_, err := a.accepted(op.class, op.syntax)
	if err != nil && op.syntax == dicomio.ExplicitLittleEndian {
		op.syntax = dicomio.ImplicitLittleEndian
		op.dataSet, err = toImplicit(object.Data)
		if err != nil {
			return err
		}
	}
	last, err := a.perform(ctx, op)
	if err != nil || last.status().Warning() {
		return err
	}
	return last.failure()
}
