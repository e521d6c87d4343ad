package config

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// maxSourceID bounds the length of syslog.source_id, which every message has twice.
const maxSourceID = 64

// Syslog names the receiver of the audit log.
type Syslog struct {
	// Address is a host and a port.
	Address string `toml:"address"`
	// SourceID is the name of this installation in the messages.
	SourceID string `toml:"source_id"`
	TLS
}

// Settings returns the TLS settings for a connection. There is always TLS.
func (s *Syslog) Settings() *tls.Config {
	return cmp.Or(s.ClientTLS(), &tls.Config{MinVersion: tls.VersionTLS12})
}

func (s *Syslog) complete(dir string) error {
	host, port, _ := net.SplitHostPort(s.Address)
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 || host == "" || strings.ContainsAny(host, " /@") {
		return fmt.Errorf(`address is %q; it must be like "audit.example.org:6514"`, s.Address)
	}
	s.SourceID = cmp.Or(strings.TrimSpace(s.SourceID), "akin")
	if len(s.SourceID) > maxSourceID {
		return fmt.Errorf("source_id may have %d bytes at most", maxSourceID)
	}
	return s.TLS.complete(dir)
}
