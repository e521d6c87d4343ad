package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
)

// TLS names PEM files. On a port that Akin listens on, CA makes callers show a
// certificate; on a connection that Akin makes, it replaces the system's roots.
type TLS struct {
	Certificate string `toml:"tls_certificate"`
	Key         string `toml:"tls_key"`
	CA          string `toml:"tls_ca"`

	own   []tls.Certificate
	roots *x509.CertPool
}

func (t *TLS) complete(dir string) error {
	resolve(dir, &t.Certificate, &t.Key, &t.CA)
	if t.Certificate != "" || t.Key != "" {
		pair, err := tls.LoadX509KeyPair(t.Certificate, t.Key)
		if err != nil {
			return fmt.Errorf("tls_certificate and tls_key: %w", err)
		}
		t.own = []tls.Certificate{pair}
	}
	if t.CA != "" {
		pem, err := os.ReadFile(t.CA)
		if err != nil {
			return fmt.Errorf("tls_ca: %w", err)
		}
		if t.roots = x509.NewCertPool(); !t.roots.AppendCertsFromPEM(pem) {
			return fmt.Errorf("tls_ca: %s holds no PEM certificate", t.CA)
		}
	}
	return nil
}

// ServerTLS returns the settings for a listener, or nil for plain traffic.
func (t TLS) ServerTLS() *tls.Config {
	if t.own == nil {
		return nil
	}
	c := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: t.own, ClientCAs: t.roots}
	if t.roots != nil {
		c.ClientAuth = tls.RequireAndVerifyClientCert
	}
	return c
}

// ClientTLS returns the settings for a connection, or nil if no file is named.
func (t TLS) ClientTLS() *tls.Config {
	if t.own == nil && t.roots == nil {
		return nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: t.own, RootCAs: t.roots}
}

func (e *Endpoint) complete(dir string) error {
	if err := e.TLS.complete(dir); err != nil || e.Listen == "" {
		return err
	}
	if _, _, err := net.SplitHostPort(e.Listen); err != nil {
		return fmt.Errorf(`listen is %q; it must be like "127.0.0.1:8470"`, e.Listen)
	}
	if e.own == nil && e.roots != nil {
		return errors.New("tls_ca needs tls_certificate and tls_key")
	}
	if !e.Loopback() && e.own == nil && !e.ClosedNetwork {
		return fmt.Errorf("listening on %s, beyond loopback, needs tls_certificate and tls_key, "+
			"or closed_network = true where a proxy or the network protects the traffic", e.Listen)
	}
	return nil
}

// Loopback tells whether only this machine can reach the port.
func (e Endpoint) Loopback() bool {
	host, _, _ := net.SplitHostPort(e.Listen)
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}
