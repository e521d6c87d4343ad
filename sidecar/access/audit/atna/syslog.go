package atna

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
)

const (
	// priority is the facility 10 (security) with the severity 5 (notice), and messageID the MSGID (PS3.15 A.6).
	priority  = 85
	messageID = "DICOM+RFC3881"
	// byteOrderMark says that a message is in UTF-8 (RFC 5424, 6.4).
	byteOrderMark = "\uFEFF"

	// silenceTimeout is how long the receiver may take for any one step.
	silenceTimeout = 30 * time.Second
	// refusalTime is how long a receiver gets to hang up. It may refuse Akin's certificate only after the handshake.
	refusalTime = 250 * time.Millisecond
)

// Send sends the messages of some entries on a new connection.
//
// Syslog has no acknowledgements, and a write succeeds even if the receiver has just died. So Send closes its side of
// the connection, and returns nil only once the receiver has read up to there and closed its own (RFC 5425, 4.4).
func Send(ctx context.Context, cfg *config.Syslog, entries []*record.AuditEntry) error {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: silenceTimeout}, Config: cfg.Settings()}
	dialed, err := dialer.DialContext(ctx, "tcp", cfg.Address)
	if err != nil {
		return err
	}
	conn := dialed.(*tls.Conn)
	defer conn.Close()
	stop := context.AfterFunc(ctx, func() { _ = conn.NetConn().Close() })
	defer stop()

	for _, e := range entries {
		if err := write(conn, e, cfg.SourceID); err != nil {
			return err
		}
	}
	if err := awaitRefusal(conn); err != nil {
		return err
	}
	if err := closeInOrder(conn); err != nil {
		return fmt.Errorf("the receiver has not closed the connection in order, so it may lack messages: %w", err)
	}
	return nil
}

// write sends each message of an entry with a syslog header (RFC 5424, 6), after its length (RFC 5425, 4.3).
func write(conn *tls.Conn, e *record.AuditEntry, sourceID string) error {
	documents, err := Messages(e, sourceID)
	if err != nil {
		return err
	}
	const absent = "-"
	host, _ := os.Hostname()
	host = cmp.Or(host, absent)
	now := time.Now().UTC().Format(timeFormat)
	header := fmt.Sprintf("<%d>1 %s %s akin %d %s %s ", priority, now, host, os.Getpid(), messageID, absent)
	for _, document := range documents {
		text := header + byteOrderMark + string(document)
		_ = conn.SetDeadline(time.Now().Add(silenceTimeout))
		if _, err := fmt.Fprintf(conn, "%d %s", len(text), text); err != nil {
			return err
		}
	}
	return nil
}

// awaitRefusal returns an error if the receiver ends the connection unasked.
func awaitRefusal(conn *tls.Conn) error {
	_ = conn.SetDeadline(time.Now().Add(refusalTime))
	_, err := io.Copy(io.Discard, conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return fmt.Errorf("the receiver has hung up; does it trust tls_certificate? %w", cmp.Or(err, io.EOF))
}

// closeInOrder ends TLS and then TCP, and waits for the receiver to end both.
// A receiver that closes with input unread resets the connection instead.
func closeInOrder(conn *tls.Conn) error {
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	tcp := conn.NetConn().(*net.TCPConn)
	_ = tcp.SetDeadline(time.Now().Add(silenceTimeout))
	if err := tcp.CloseWrite(); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, conn); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, tcp)
	return err
}
