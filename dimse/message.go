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
	kind    byte // commandBit or 0
	context presentation
	left    int64 // of the present PDV
	last    bool
}

// Read fills p unless the set ends, and gives io.EOF only at its true end.
func (f *fragments) Read(p []byte) (n int, err error) {
	for l := f.link; n < len(p) && err == nil; {
		switch {
		case l.err != nil:
			err = l.err
		case f.left > 0:
			var read int
			read, err = l.in.Read(p[n : n+int(min(int64(len(p)-n), f.left))])
			n = n + read
			f.left = f.left - int64(read)
			l.unread = l.unread - int64(read)
			if err != nil {
				err = l.end(l.broken(err))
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
		return l.end(l.broken(err))
	}
	l.unread -= headerSize
	length := int64(binary.BigEndian.Uint32(header[:])) - 2
	id := header[4]
	control := header[5]
	at := slices.IndexFunc(l.contexts, func(c presentation) bool { return c.id == id })
	switch {
	case length < 0 || length > l.unread:
		return l.end(evt19, violation("a PDV runs past the end of its PDU"))
	case at < 0:
		return l.end(evt19, violation("presentation context %d was not accepted", id))
	case control&commandBit != f.kind || (f.context.SOPClassUID != "" && id != f.context.id):
		return l.abort(violation("a fragment does not belong to the message under way"))
	}
	f.context = l.contexts[at]
	f.left = length
	f.last = control&lastBit != 0
	return nil
}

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
	return &message{command: c, context: set.context, data: &fragments{link: l, context: set.context, last: !c.hasDataSet()}}, nil
}

// send sends a command, and its data set unless that is nil.
func (l *link) send(context presentation, c command, dataSet io.Reader) error {
	c[dataSetType] = short(noDataSet)
	if dataSet != nil {
		c[dataSetType] = short(1)
	}
	err := l.sendSet(context.id, commandBit, bytes.NewReader(c.encode()))
	if err != nil || dataSet == nil {
		return err
	}
	return l.sendSet(context.id, 0, dataSet)
}

// sendSet sends a PDU with one PDV for each fragment.
func (l *link) sendSet(id, control byte, set io.Reader) error {
	const headers = 2 * headerSize
	if l.out == nil {
		length := uint32(maxPDU)
		if l.peer.maxLength != 0 {
			length = min(length, l.peer.maxLength)
		}
		l.out = make([]byte, headerSize+length&^1) // a fragment has an even length
	}
	for source := bufio.NewReaderSize(set, 16); control&lastBit == 0; {
		var n int
		var err error
		for read := 0; err == nil && headers+n < len(l.out); n += read { // io.ReadFull would hide a source that is cut short
			read, err = source.Read(l.out[headers+n:])
		}
		if err == nil {
			_, err = source.Peek(1)
		}
		if errors.Is(err, io.EOF) {
			control |= lastBit
		} else if err != nil {
			return l.abort(err)
		}
		if n%2 == 1 { // a deflated data set, which PS3.5 A.5 pads
			l.out[headers+n] = 0
			n++
		}
		l.out[0] = pduData
		l.out[10] = id
		l.out[11] = control
		binary.BigEndian.PutUint32(l.out[2:], uint32(headerSize+n))
		binary.BigEndian.PutUint32(l.out[6:], uint32(2+n))
		if err := l.fire(evt9, l.out[:headers+n]); err != nil {
			return err
		}
	}
	return nil
}
