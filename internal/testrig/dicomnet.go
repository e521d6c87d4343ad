package testrig

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Python returns the interpreter that AKIN_PYTHON names, or else python3, if it can import a module.
func Python(t testing.TB, module string) string {
	t.Helper()
	python := cmp.Or(os.Getenv("AKIN_PYTHON"), "python3")
	if exec.Command(python, "-c", "import "+module).Run() != nil {
		Missing(t, "the Python module "+module+" (AKIN_PYTHON names the interpreter)")
	}
	return python
}

// AwaitPort waits until something listens on an address.
func AwaitPort(t testing.TB, address string) {
	t.Helper()
	Eventually(t, "a listener on "+address, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// Identity is a self-signed certificate for 127.0.0.1, which both ends of a connection show and trust.
type Identity struct {
	// Certificate and Key are the paths of PEM files.
	Certificate, Key string
	TLS              *tls.Config
}

// NewIdentity makes one with an RSA key, which every TLS profile of PS3.15 allows.
func NewIdentity(t testing.TB) *Identity {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	dir, certificate, roots := t.TempDir(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &Identity{
		Certificate: WriteFile(t, dir, "certificate.pem", certificate),
		Key:         WriteFile(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		TLS: &tls.Config{
			Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}},
			RootCAs:      roots, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert,
		},
	}
}

// OrthancNode returns the settings of an Orthanc that has the AE title ORTHANC on a port, and knows
// the AE title AKIN, as the modality "akin", on another. With an identity, both use TLS.
func OrthancNode(port, akinPort int, identity *Identity) map[string]any {
	settings := map[string]any{
		"DicomServerEnabled": true, "DicomAet": "ORTHANC", "DicomPort": port, "DicomCheckCalledAet": true,
		"DicomAlwaysAllowEcho": false, "DicomAlwaysAllowStore": false, "DicomCheckModalityHost": true,
		"DicomModalities": map[string]any{"akin": map[string]any{"AET": "AKIN", "Host": "127.0.0.1", "Port": akinPort, "UseDicomTls": identity != nil}},
	}
	if identity != nil {
		settings["DicomTlsEnabled"], settings["DicomTlsPrivateKey"] = true, identity.Key
		settings["DicomTlsCertificate"], settings["DicomTlsTrustedCertificates"] = identity.Certificate, identity.Certificate
	}
	return settings
}
