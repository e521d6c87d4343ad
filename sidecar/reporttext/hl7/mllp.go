package hl7

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"
)

// The Minimal Lower Layer Protocol sends each message as a block: a start byte, the message, an end byte and a
// carriage return.
const (
	startBlock = 0x0b
	endBlock   = 0x1c
)

const (
	// idleTimeout frees the place of a sender that has gone quiet. Senders connect again when they have a message.
	idleTimeout = time.Hour
	// acceptPause is the wait after a connection could not be accepted, as when no file descriptor is left.
	acceptPause = 100 * time.Millisecond
)

// Block is what a sender has sent as one message.
type Block struct {
	// Address is the sender's host and port.
	Address string
	// Data is only the start of the message if Err is set.
	Data []byte
	// Err is a [*Fault] if the block is too large or badly framed.
	Err error
}

// Sender returns MSH-3 and MSH-10, as far as they can be read.
func (b Block) Sender() (application, controlID string) {
	header, _ := readHeader(trimStart(b.Data))
	return header.Get(mshSendingApplication, 1), header.Get(mshControlID, 1)
}

// Server answers MLLP connections.
type Server struct {
	MaxConnections int
	MaxBytes       int
	// Timeout is how long a TLS handshake, a message that has begun, or its answer may take.
	Timeout time.Duration
	// Handle is called for each block, in the order of its connection. The sender is told of success only once it has
	// returned nil, so it must return the block's own error if there is one.
	Handle func(context.Context, Block) error
	Log    *slog.Logger
}

// Serve answers until ctx ends, and then closes the listener and waits for the messages that are being handled.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var running sync.WaitGroup
	defer running.Wait()
	places := make(chan struct{}, s.MaxConnections)
	for {
		conn, err := listener.Accept()
		switch {
		case ctx.Err() != nil && err != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		case err != nil:
			time.Sleep(acceptPause)
			continue
		}
		select {
		case places <- struct{}{}:
			running.Go(func() {
				defer func() { <-places }()
				s.converse(ctx, conn)
			})
		default:
			s.Log.Warn("an HL7 connection is refused; see hl7.max_connections", "address", conn.RemoteAddr().String())
			conn.Close()
		}
	}
}

// converse answers the blocks of one connection until it ends.
func (s *Server) converse(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	address := conn.RemoteAddr().String()
	allow := func(d time.Duration) { _ = conn.SetDeadline(time.Now().Add(d)) }

	if secure, isTLS := conn.(*tls.Conn); isTLS {
		allow(s.Timeout)
		if err := secure.HandshakeContext(ctx); err != nil {
			s.Log.Warn("the TLS handshake of an HL7 sender failed", "address", address, "error", err)
			return
		}
	}
	reader := bufio.NewReader(conn)
	for {
		allow(idleTimeout)
		if skipGap(reader) != nil {
			return
		}
		allow(s.Timeout)
		block, err := readBlock(reader, s.MaxBytes)
		if err != nil {
			s.Log.Warn("an HL7 message did not arrive whole, and is not acknowledged", "address", address, "error", err)
			return
		}
		block.Address = address
		answer := acknowledgement(block.Data, s.Handle(ctx, block))
		if answer == nil {
			continue
		}
		allow(s.Timeout)
		if _, err := conn.Write(slices.Concat([]byte{startBlock}, answer, []byte{endBlock, '\r'})); err != nil {
			return
		}
	}
}

// skipGap waits for the next block. It passes over the carriage return of the last, and any other blank bytes.
func skipGap(reader *bufio.Reader) error {
	for {
		b, err := reader.ReadByte()
		if err != nil {
			return err
		}
		if !slices.Contains([]byte("\r\n \x00"), b) {
			return reader.UnreadByte()
		}
	}
}

// readBlock reads to the end of a block, however long it is, so that the next one can be read too.
func readBlock(reader *bufio.Reader, maxBytes int) (Block, error) {
	unframed := faultf(SegmentSequenceError, "the message lacks the start byte of an MLLP block")
	tooLarge := faultf(DataTypeError, "the message is larger than %d bytes; see hl7.max_message_kb", maxBytes)
	block := Block{Err: unframed}
	for {
		b, err := reader.ReadByte()
		switch {
		case err != nil:
			return Block{}, err
		case b == startBlock && errors.Is(block.Err, unframed):
			block = Block{}
		case b == startBlock:
			// To start afresh here could acknowledge the end of a message as if it were the whole.
			block.Err = faultf(SegmentSequenceError, "the block has a second start byte")
		case b == endBlock:
			return block, nil
		case len(block.Data) == maxBytes:
			block.Err = tooLarge
		default:
			block.Data = append(block.Data, b)
		}
	}
}
