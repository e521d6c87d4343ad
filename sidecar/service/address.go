package service

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"example.com/akin/sidecar/store/blob"
)

// Address is how a command on this machine reaches the server that has the data folder open. It is stored as JSON
// in that folder. It can safely hold a token, since whoever can read it can read all the data anyway.
type Address struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Certificate is the server's, in DER form, if it uses TLS.
	Certificate []byte `json:"certificate,omitempty"`
}

func newAddress(listening net.Addr, settings *tls.Config, token string) Address {
	local := *listening.(*net.TCPAddr)
	if local.IP.IsUnspecified() {
		local.IP = net.IPv4(127, 0, 0, 1)
	}
	if settings == nil {
		return Address{URL: "http://" + local.String(), Token: token}
	}
	leaf := settings.Certificates[0].Certificate[0]
	return Address{URL: "https://" + local.String(), Token: token, Certificate: leaf}
}

// write leaves the address in a data folder, for [FindServer].
func (a Address) write(data string) error {
	content, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return blob.WriteFile(filepath.Join(data, addressFile), content, 0o600)
}

// FindServer returns the address that a server has left in a data folder.
func FindServer(data string) (Address, error) {
	content, err := os.ReadFile(filepath.Join(data, addressFile))
	if err != nil {
		return Address{}, err
	}
	var address Address
	err = json.Unmarshal(content, &address)
	return address, err
}

// Transport returns a transport that trusts the server's own certificate and no other, whatever host names it has.
func (a Address) Transport() http.RoundTripper {
	// The usual verification is replaced by a stricter one.
	pinned := &tls.Config{InsecureSkipVerify: true, VerifyConnection: a.verifyCertificate}
	return &http.Transport{MaxIdleConnsPerHost: 16, TLSClientConfig: pinned}
}

func (a Address) verifyCertificate(state tls.ConnectionState) error {
	if !bytes.Equal(state.PeerCertificates[0].Raw, a.Certificate) {
		return errors.New("the certificate is not that of the data folder's server")
	}
	return nil
}
