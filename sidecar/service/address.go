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

	"example.com/akin/sidecar/blob"
)

// Address is how a command on this machine reaches the server that has the data
// folder open. Whoever can read it can read the folder itself, so it holds a token.
type Address struct {
	URL         string `json:"url"`
	Token       string `json:"token"`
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
	return Address{URL: "https://" + local.String(), Token: token, Certificate: settings.Certificates[0].Certificate[0]}
}

func (a Address) write(data string) error {
	content, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return blob.WriteFile(filepath.Join(data, addressFile), content, 0o600)
}

// FindServer returns the address that a server has left in a data folder.
func FindServer(data string) (a Address, err error) {
	content, err := os.ReadFile(filepath.Join(data, addressFile))
	if err != nil {
		return a, err
	}
	return a, json.Unmarshal(content, &a)
}

// Transport trusts the server's own certificate and no other, whatever names it bears.
func (a Address) Transport() http.RoundTripper {
	return &http.Transport{MaxIdleConnsPerHost: 16, TLSClientConfig: &tls.Config{
		InsecureSkipVerify: true, // replaced by the stricter check below
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, a.Certificate) {
				return errors.New("the certificate is not that of the data folder's server")
			}
			return nil
		},
	}}
}
