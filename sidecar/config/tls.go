package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// TLS names PEM files. On a port that Akin listens on, CA makes callers present a
// certificate; on a connection that Akin makes, it replaces the system's roots.
type TLS struct {
	Certificate string `toml:"tls_certificate"`
	Key         string `toml:"tls_key"`
	CA          string `toml:"tls_ca"`

	// keyPair and roots are loaded from the files. Each is nil if its files are not named.
	keyPair []tls.Certificate
	roots   *x509.CertPool
}

func (t *TLS) complete(dir string) error {
	resolve(dir, &t.Certificate, &t.Key, &t.CA)
	if t.Certificate != "" || t.Key != "" {
		pair, err := tls.LoadX509KeyPair(t.Certificate, t.Key)
		if err != nil {
			return fmt.Errorf("tls_certificate and tls_key: %w", err)
		}
		t.keyPair = []tls.Certificate{pair}
	}
	if t.CA != "" {
		pem, err := os.ReadFile(t.CA)
		if err != nil {
			return fmt.Errorf("tls_ca: %w", err)
		}
		t.roots = x509.NewCertPool()
		if !t.roots.AppendCertsFromPEM(pem) {
			return fmt.Errorf("tls_ca: %s holds no PEM certificate", t.CA)
		}
	}
	return nil
}

// ServerTLS returns the settings for a listener, or nil for plain traffic.
func (t TLS) ServerTLS() *tls.Config {
	if t.keyPair == nil {
		return nil
	}
	c := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: t.keyPair, ClientCAs: t.roots}
	if t.roots != nil {
		c.ClientAuth = tls.RequireAndVerifyClientCert
	}
	return c
}

// ClientTLS returns the settings for a connection, or nil if no file is named.
func (t TLS) ClientTLS() *tls.Config {
	if t.keyPair == nil && t.roots == nil {
		return nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: t.keyPair, RootCAs: t.roots}
}

// HTTPClient returns a client that talks to the addresses that it is given and
// no other: it takes no proxy from the environment, and follows no redirect.
func (t TLS) HTTPClient(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSClientConfig:       t.ClientTLS(),
			TLSHandshakeTimeout:   10 * time.Second,
			ResponseHeaderTimeout: 2 * time.Minute,
			IdleConnTimeout:       time.Minute,
			MaxIdleConnsPerHost:   16,
			// Orthanc would gzip each image, which takes longer than sending it.
			DisableCompression: true,
		},
	}
}
