package dimse

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// The most that is held in memory of a command set, and of an identifier.
const (
	maxCommand    = 64 << 10
	maxIdentifier = 4 << 20
)

// message is a command that has arrived. Its data set, if any, is still to be read.
type message struct {
	command
	context presentation
	data    *fragments
}

// fragments reads one command set or data set from the PDVs that carry it (PS3.8 annex E).
type fragments struct {
	link    *link
	kind    byte // commandBit for a command set, 0 for a data set
	context presentation
	left    int64 // the unread bytes of the current PDV
	last    bool  // whether the current PDV is the last of the set
}

// Read fills p unless the set ends, and gives io.EOF only at its true end.
func (f *fragments) Read(p []byte) (n int, err error) {
	l := f.link
	for n < len(p) && err == nil {
		switch {
		case l.err != nil:
			err = l.err
		case f.left > 0:
			size := int(min(int64(len(p)-n), f.left))
			var read int
			read, err = l.in.Read(p[n : n+size])
			n += read
			f.left -= int64(read)
			l.unread -= int64(read)
			if err != nil {
				err = l.end(l.readFailure(err))
			}
		case f.last:
			err = io.EOF
		default:
			err = f.next()
		}
	}
	return n, err
}

// next reads the header of a PDV.
func (f *fragments) next() error {
	l := f.link
	for l.unread == 0 {
		if err := l.await(); err != nil {
			return err
		}
	}
	var header [headerSize]byte
	if l.unread < headerSize {
		return l.end(evt19, violation("a PDV is cut short"))
	}
	if _, err := io.ReadFull(l.in, header[:]); err != nil {
		return l.end(l.readFailure(err))
	}
	l.unread -= headerSize
	length := int64(binary.BigEndian.Uint32(header[:])) - 2 // the PDV's length counts the ID and the control byte
	id := header[4]
	control := header[5]
	at := slices.IndexFunc(l.contexts, func(c presentation) bool { return c.id == id })
	contextChanged := f.context.SOPClassUID != "" && id != f.context.id
	switch {
	case length < 0 || length > l.unread:
		return l.end(evt19, violation("a PDV runs past the end of its PDU"))
	case at < 0:
		return l.end(evt19, violation("presentation context %d was not accepted", id))
	case control&commandBit != f.kind || contextChanged:
		return l.abort(violation("a fragment does not belong to the message under way"))
	}
	f.context = l.contexts[at]
	f.left = length
	f.last = control&lastBit != 0
	return nil
}

// all reads the whole set into memory. It aborts the association if the set has more than limit bytes.
func (f *fragments) all(limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, f.link.abort(violation("a command set or identifier has more than %d bytes", limit))
	}
	return data, err
}

func (f *fragments) discard() error {
	_, err := io.Copy(io.Discard, f)
	return err
}

// receive reads the next command, and leaves its data set to be read from the message.
func (l *link) receive() (*message, error) {
	set := &fragments{link: l, kind: commandBit}
	data, err := set.all(maxCommand)
	if err != nil {
		return nil, err
	}
	c, err := parseCommand(data)
	if err != nil {
		return nil, l.abort(err)
	}
	dataSet := &fragments{link: l, context: set.context, last: !c.hasDataSet()}
	return &message{command: c, context: set.context, data: dataSet}, nil
}

// send sends a command, and its data set unless that is nil.
func (l *link) send(context presentation, c command, dataSet io.Reader) error {
	c[dataSetType] = encodeUint16(noDataSet)
	if dataSet != nil {
		c[dataSetType] = encodeUint16(dataSetFollows)
	}
	err := l.sendSet(context.id, commandBit, bytes.NewReader(c.encode()))
	if err != nil || dataSet == nil {
		return err
	}
	return l.sendSet(context.id, 0, dataSet)
}

// sendSet sends a command set or a data set in fragments. Each PDU holds one PDV with one fragment.
func (l *link) sendSet(id, control byte, set io.Reader) error {
	const headers = 2 * headerSize // that of the PDU, then that of the PDV
	if l.out == nil {
		length := uint32(maxPDU)
		if l.peer.maxLength != 0 {
			length = min(length, l.peer.maxLength)
		}
		l.out = make([]byte, headerSize+length&^1) // a fragment has an even length
	}
	source := bufio.NewReaderSize(set, 16)
	for control&lastBit == 0 {
		n, last, err := readFragment(source, l.out[headers:])
		if err != nil {
			return l.abort(err)
		}
		if last {
			control |= lastBit
		}
		if n%2 == 1 { // only a deflated data set can have an odd length, and PS3.5 A.5 pads it
			l.out[headers+n] = 0
			n++
		}
		pduHeader := l.out[:headerSize]
		pduHeader[0] = pduData
		binary.BigEndian.PutUint32(pduHeader[2:], uint32(headerSize+n))
		pdvHeader := l.out[headerSize:headers]
		binary.BigEndian.PutUint32(pdvHeader, uint32(2+n))
		pdvHeader[4] = id
		pdvHeader[5] = control
		if err := l.fire(evt9, l.out[:headers+n]); err != nil {
			return err
		}
	}
	return nil
}

// readFragment fills p unless the source ends, and reports whether it has ended. It does not use
// [io.ReadFull], whose error for a short last fragment is the same as that of a source that is cut short.
func readFragment(source *bufio.Reader, p []byte) (n int, last bool, err error) {
	for err == nil && n < len(p) {
		var read int
		read, err = source.Read(p[n:])
		n += read
	}
	if err == nil {
		_, err = source.Peek(1)
	}
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, err
}
