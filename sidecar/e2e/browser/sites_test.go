package browser

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/oidctest"
	"example.com/akin/plugin/ohif"
	"example.com/akin/sidecar/api"
)

// separateSites is an Akin, a viewer and perhaps an OIDC provider, each over HTTPS on a site of its own.
// Browsers take every name that ends in .localhost for a site on loopback.
type separateSites struct {
	*akintest.Akin
	pageURL, viewerURL string
	// httpConfig is the table [http] of Akin's configuration.
	httpConfig string
	// inView and other are radiographs of two patients, and each is the other's only similar case.
	inView, other api.Record
	// outage, if set, answers in Akin's place.
	outage atomic.Pointer[http.HandlerFunc]
}

// serveSite serves a handler over HTTPS, and returns its address under a host name.
func serveSite(t *testing.T, host string, handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	// A browser breaks off its first handshake, because it does not trust the certificate.
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", host, 1)
}

// smallViewer serves a page that runs Akin's script for OHIF, without OHIF.
func smallViewer() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/viewer.html", http.FileServer(http.Dir("testdata")))
	routes.HandleFunc("/akin.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		fmt.Fprint(w, ohif.Script)
	})
	return routes
}

// twoPatients returns like radiographs of two patients.
func twoPatients() (inView, other dicomio.Dataset) {
	return akintest.Phantom(0, 1), akintest.Phantom(0, 2)
}

// startSites starts the sites. Akin stands behind a proxy, and has imported the two images.
func startSites(t *testing.T, viewer http.Handler, inView, other dicomio.Dataset) *separateSites {
	s := new(separateSites)
	listen := akintest.FreeAddress(t)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: listen})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	s.pageURL = serveSite(t, "akin.localhost", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		outage := s.outage.Load()
		if outage != nil {
			outage.ServeHTTP(w, r)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	s.viewerURL = serveSite(t, "viewer.localhost", viewer)

	s.httpConfig = fmt.Sprintf(`[http]
		listen = %q
		public_url = %q
		allowed_origins = [%q]`, listen, s.pageURL, s.viewerURL)
	s.Akin = akintest.Serve(t, s.httpConfig)
	s.inView = s.importImage(t, inView)
	s.other = s.importImage(t, other)
	return s
}

// addProvider starts an independent OIDC provider, and restarts Akin as its client.
func (s *separateSites) addProvider(t *testing.T) {
	identity := testrig.NewIdentity(t)
	issuer := startProvider(t, identity, s.pageURL+api.Prefix+"/login/oidc/callback")
	s.Stop()
	s.Configure(s.httpConfig + fmt.Sprintf(`
		[http.oidc]
		issuer = %q
		tls_ca = %q
		client_id = %q
		client_secret = %q
		scopes = ["profile", "groups"]
		rules = [{claim = "groups", value = "radiology", role = "annotator", grants = ["cervigrams"]}]`,
		issuer, identity.Certificate, oidctest.ClientID, oidctest.ClientSecret))
	s.Start()
}

// startProvider starts npm's oidc-provider, and returns its issuer.
func startProvider(t *testing.T, identity *testrig.Identity, redirectURL string) string {
	testrig.NodeModule(t, "oidc-provider")
	address := akintest.FreeAddress(t)
	issuer := "https://" + address
	settings := akintest.JSON(t, map[string]string{
		"issuer":       issuer,
		"certificate":  identity.Certificate,
		"key":          identity.Key,
		"clientID":     oidctest.ClientID,
		"clientSecret": oidctest.ClientSecret,
		"redirectURL":  redirectURL,
	})
	testrig.Start(t, nil, testrig.Tool(t, "node"), "testdata/provider.mjs", string(settings))
	testrig.AwaitPort(t, address)
	return issuer
}

func (s *separateSites) importImage(t *testing.T, image dicomio.Dataset) api.Record {
	s.Run("import", testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, image)))
	return s.Record(akintest.UID(image))
}

// smallViewerURL returns the address at which the [smallViewer] shows the image inView.
func (s *separateSites) smallViewerURL() string {
	query := url.Values{"akin": {s.pageURL}, "image": {s.inView.SOPInstanceUID}}
	return s.viewerURL + "/viewer.html?" + query.Encode()
}

// acrossSites are the options with which Chromium reaches the [separateSites].
var acrossSites = []chromedp.ExecAllocatorOption{
	chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost"),
	chromedp.IgnoreCertErrors,
}

// logInAtProvider fills in the provider's own form, and gives the consent that it asks of each new user.
func (b *tab) logInAtProvider(login string) {
	b.t.Helper()
	b.set(`[name="login"]`, login)
	b.set(`[name="password"]`, "any")
	b.click("button", "Sign-in")
	b.clickToLeave("button", "Continue")
}
