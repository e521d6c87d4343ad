package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
)

// Endpoint is a port that Akin listens on.
type Endpoint struct {
	Listen string `toml:"listen"`
	// ClosedNetwork is the operator's statement that a proxy or the network protects plain traffic.
	ClosedNetwork bool `toml:"closed_network"`
	TLS
}

func (e *Endpoint) complete(dir string) error {
	if err := e.TLS.complete(dir); err != nil {
		return err
	}
	if e.Listen == "" {
		return nil
	}
	if _, _, err := net.SplitHostPort(e.Listen); err != nil {
		return fmt.Errorf(`listen is %q; it must be like "127.0.0.1:8470"`, e.Listen)
	}
	if e.keyPair == nil && e.roots != nil {
		return errors.New("tls_ca needs tls_certificate and tls_key")
	}
	if !e.Loopback() && e.keyPair == nil && !e.ClosedNetwork {
		return fmt.Errorf("listening on %s, beyond loopback, needs tls_certificate and tls_key, "+
			"or closed_network = true where a proxy or the network protects the traffic", e.Listen)
	}
	return nil
}

// Loopback reports whether only this machine can reach the port.
func (e Endpoint) Loopback() bool {
	host, _, _ := net.SplitHostPort(e.Listen)
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}
