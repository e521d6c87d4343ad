package testrig

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// Identity is a self-signed certificate for 127.0.0.1, which both ends of a connection show and trust.
type Identity struct {
	// Certificate and Key are the paths of PEM files.
	Certificate, Key string
	TLS              *tls.Config
}

// NewIdentity makes an identity with an RSA key, which every TLS profile of PS3.15 allows.
func NewIdentity(t testing.TB) *Identity {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificatePEM)

	dir := t.TempDir()
	return &Identity{
		Certificate: WriteFile(t, dir, "certificate.pem", certificatePEM),
		Key:         WriteFile(t, dir, "key.pem", keyPEM),
		TLS: &tls.Config{
			Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}},
			RootCAs:      roots,
			ClientCAs:    roots,
			ClientAuth:   tls.RequireAndVerifyClientCert,
		},
	}
}
