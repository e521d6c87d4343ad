package service

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/hl7"
)

// commonWordsEvery is how often the commonest words of the reports are chosen again.
const commonWordsEvery = time.Minute

// listenHL7 opens the HL7 port. It returns nil if this process is to have none.
func (s *Service) listenHL7(role Role) (net.Listener, error) {
	cfg := s.cfg.HL7
	if cfg == nil || role == Worker {
		return nil, nil
	}
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return nil, fmt.Errorf("hl7.listen: %w", err)
	}
	if cfg.ServerTLS() != nil {
		listener = tls.NewListener(listener, cfg.ServerTLS())
	}
	s.log.Info("taking HL7 messages", "address", listener.Addr().String())
	return listener, nil
}

// serveHL7 answers messages until ctx ends.
func (s *Service) serveHL7(ctx context.Context, listener net.Listener) error {
	cfg := s.cfg.HL7
	server := &hl7.Server{
		MaxConnections: cfg.MaxConnections,
		MaxBytes:       cfg.MaxMessageBytes(),
		Timeout:        cfg.Timeout.Duration,
		Handle:         s.receiveMessage,
		Log:            s.log,
	}
	return server.Serve(ctx, listener)
}

// receiveMessage stores a message. Its entry in the audit log is written in the background, as that of a C-STORE is.
// The entry names only the images that the message has changed, so it never names a forgotten patient.
func (s *Service) receiveMessage(ctx context.Context, block hl7.Block) error {
	if err := s.parts.Audit.Check(); err != nil {
		return err
	}
	application, controlID := block.Sender()
	host, _, _ := net.SplitHostPort(block.Address)
	entry := &record.AuditEntry{
		At:        time.Now(),
		Caller:    shortText(application),
		Via:       "hl7",
		Address:   host,
		Operation: "hl7-message",
		Target:    shortText(controlID),
		Changes:   true,
		Status:    http.StatusOK,
	}
	defer s.parts.Audit.Add(entry)

	images, err := s.parts.Texts.Receive(ctx, block)
	for _, i := range images {
		entry.Images = append(entry.Images, i.AuditImage())
	}
	if err == nil {
		return nil
	}

	fault := hl7.FaultOf(err)
	entry.Status = http.StatusBadRequest
	if fault.Condition == hl7.InternalError {
		entry.Status = http.StatusServiceUnavailable
	}
	s.log.Warn("an HL7 message is refused", "address", host, "control_id", entry.Target, "error", err)
	// If this fails too, the log and the sender still have the reason.
	_ = s.parts.Texts.NoteRefusal(ctx, fault.Reason)
	return err
}

// shortText makes a field of a message fit for a log.
func shortText(field string) string { return fmt.Sprintf("%.64s", strings.ToValidUTF8(field, "?")) }
