package access

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

// certificate is the standard library's self-signed one for 127.0.0.1.
type certificate struct {
	file string
	// keys has the lines of a configuration that make a listener use the certificate.
	keys           string
	server, client *tls.Config
}

func newCertificate(t *testing.T) certificate {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write := func(kind string, content []byte) string {
		return testrig.WriteFile(t, t.TempDir(), "file.pem", pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}))
	}
	certificateFile := write("CERTIFICATE", donor.Certificate().Raw)
	keyFile := write("PRIVATE KEY", key)
	return certificate{
		file:   certificateFile,
		keys:   fmt.Sprintf("tls_certificate = %q\ntls_key = %q\n", certificateFile, keyFile),
		server: &tls.Config{Certificates: donor.TLS.Certificates},
		client: donor.Client().Transport.(*http.Transport).TLSClientConfig,
	}
}

func load(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Load(akintest.Install(t, text).Config)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestWithTLSTheCommandLineStillReachesTheServerAndPlainHTTPDoesNot(t *testing.T) {
	c := newCertificate(t)
	a := akintest.Install(t, "[http]\nlisten = '127.0.0.1:0'\n"+c.keys)
	cfg, err := config.Load(a.Config)
	if err != nil {
		t.Fatal(err)
	}
	s, err := service.Open(t.Context(), cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	ctx, stop := context.WithCancel(t.Context())
	ready := make(chan service.Started, 1)
	ended := make(chan error, 1)
	go func() {
		ended <- s.Serve(ctx, service.All, func(started service.Started) { ready <- started })
		close(ready)
	}()
	defer func() {
		stop()
		if err := <-ended; err != nil {
			t.Error("the server failed")
		}
	}()
	started := <-ready

	if link := a.Run("login"); !strings.HasPrefix(link, "https://127.0.0.1:") {
		t.Errorf("the link is %s", link)
	}
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: c.client}}
	login := bytes.NewReader(asJSON(api.Login{Token: started.Token}))
	response, err := browser.Post(started.URL+api.Prefix+"/session", "application/json", login)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if cookies := response.Cookies(); len(cookies) != 1 || !cookies[0].Secure {
		t.Errorf("the cookies: %v", cookies)
	}
	a.URL = strings.Replace(started.URL, "https", "http", 1)
	if status := a.As("", "GET /healthz", nil).Status; status != http.StatusBadRequest {
		t.Errorf("plain HTTP got %d", status)
	}
	impostor := &http.Client{Transport: service.Address{Certificate: []byte("another")}.Transport()}
	if response, err := impostor.Get(started.URL + "/healthz"); err == nil {
		response.Body.Close()
		t.Error("the command line trusts a certificate other than that in server.json")
	}
}

func TestEmbeddedNATSNeedsTLSAndCredentials(t *testing.T) {
	c := newCertificate(t)
	address := akintest.FreeAddress(t)
	akintest.Serve(t, fmt.Sprintf("[nats]\nlisten = %q\ncredentials = 'pacs:hush'\n%s", address, c.keys))
	// The case without a name has no fault, and is the only one that may connect.
	for name, options := range map[string][]nats.Option{
		"":                    {nats.Secure(c.client), nats.UserInfo("pacs", "hush")},
		"no credentials":      {nats.Secure(c.client)},
		"a wrong password":    {nats.Secure(c.client), nats.UserInfo("pacs", "guess")},
		"no trust in its TLS": {nats.UserInfo("pacs", "hush")},
	} {
		connection, err := nats.Connect(address, options...)
		connection.Close()
		if (err == nil) != (name == "") {
			t.Errorf("with %q: %v", name, err)
		}
	}
}

func TestOutsideNATSMustShowATrustedCertificate(t *testing.T) {
	c := newCertificate(t)
	for _, outside := range []struct {
		tls       *tls.Config
		ca        string
		connected bool
	}{
		{tls: c.server, ca: c.file, connected: true},
		{tls: c.server, ca: "", connected: false},
		{tls: nil, ca: c.file, connected: false},
	} {
		s, err := server.NewServer(&server.Options{
			Host:          "127.0.0.1",
			Port:          server.RANDOM_PORT,
			JetStream:     true,
			StoreDir:      t.TempDir(),
			NoSigs:        true,
			TLSConfig:     outside.tls,
			Authorization: "hush",
		})
		if err != nil {
			t.Fatal(err)
		}
		s.Start()
		testrig.Eventually(t, "NATS", func() bool { return s.Addr() != nil })
		cfg := load(t, fmt.Sprintf("[nats]\nurl = 'nats://%s'\ncredentials = 'hush'\ntls_ca = %q", s.Addr(), outside.ca))
		b, err := bus.Open(cfg.NATS, "", nil)
		if err == nil {
			err = b.Check(t.Context())
			b.Close()
		}
		s.Shutdown()
		if (err == nil) != outside.connected {
			t.Errorf("TLS %v, tls_ca %q: %v", outside.tls != nil, outside.ca, err)
		}
		s.WaitForShutdown()
	}
}

// The configurations are only read: nothing listens.
func TestPlainTrafficBeyondLoopbackMustBeDeclared(t *testing.T) {
	keys := newCertificate(t).keys
	for _, table := range []string{"[http]", "[nats]\ncredentials = 'hush'"} {
		for lines, accepted := range map[string]bool{
			"listen = ':1'":                      false,
			"listen = '0.0.0.0:1'":               false,
			"listen = '[::]:1'":                  false,
			"listen = '127.0.0.1.example.org:1'": false,

			"listen = '[::1]:1'":                   true,
			"listen = 'localhost:1'":               true,
			"listen = ':1'\nclosed_network = true": true,
			"listen = ':1'\n" + keys:               true,
		} {
			_, err := config.Load(akintest.Install(t, table+"\n"+lines).Config)
			if (err == nil) != accepted {
				t.Errorf("%s\n%s: %v", table, lines, err)
			}
		}
	}
}
