package access

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

type claims = map[string]any

// provider is an OIDC provider at which one user is logged in.
type provider struct {
	*httptest.Server
	key   ed25519.PrivateKey
	down  atomic.Bool
	nonce atomic.Pointer[string] // in place of the right one
}

func startProvider(t *testing.T) *provider {
	public, private, _ := ed25519.GenerateKey(nil)
	p, routes := &provider{key: private}, http.NewServeMux()
	answer := func(w http.ResponseWriter, value any) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value)
	}
	routes.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, claims{
			"issuer": p.URL, "jwks_uri": p.URL + "/keys", "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
			"id_token_signing_alg_values_supported": []string{"EdDSA"},
		})
	})
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: public}}})
	})
	routes.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) { // the code is the request itself
		back := url.Values{"code": {r.URL.RawQuery}, "state": {r.FormValue("state")}, "iss": {p.URL}, "session_state": {"1"}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		asked, _ := url.ParseQuery(r.FormValue("code"))
		if _, secret, _ := r.BasicAuth(); secret != "hush" || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		id := claims{"aud": "akin-page", "nonce": asked.Get("nonce")}
		if nonce := p.nonce.Load(); nonce != nil {
			id["nonce"] = *nonce
		}
		answer(w, claims{"access_token": "unused", "token_type": "Bearer", "id_token": p.sign(p.key, id)})
	})
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.down.Load() {
			panic(http.ErrAbortHandler)
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

// sign returns a reader's token, with changes.
func (p *provider) sign(key ed25519.PrivateKey, changes claims) string {
	all := claims{"iss": p.URL, "aud": "akin-api", "sub": "u-17", "preferred_username": "ada", "exp": time.Now().Add(time.Hour).Unix(), "groups": []string{"staff", "radiology"}}
	maps.Copy(all, changes)
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil)
	signed, _ := signer.Sign(asJSON(all))
	token, _ := signed.CompactSerialize()
	return token
}

func serveWith(t *testing.T, p *provider) *akintest.Akin {
	return akintest.Serve(t, fmt.Sprintf(`
[http]
listen = '127.0.0.1:%d'
public_url = 'http://127.0.0.1:%[1]d'
[http.oidc]
issuer = '%s'
audience = 'akin-api'
client_id = 'akin-page'
client_secret = 'hush'
[[http.oidc.rules]]
claim = 'realm_access.roles'
value = 'north-admin'
role = 'admin'
archives = ['north']
[[http.oidc.rules]]
claim = 'groups'
value = 'radiology'
role = 'reader'
grants = ['names']
`, testrig.FreePort(t), p.URL))
}

func TestOnlyTheProvidersTokensForAkinAreAccepted(t *testing.T) {
	p := startProvider(t)
	a := serveWith(t, p)
	_, stranger, _ := ed25519.GenerateKey(nil)
	want(t, "a reader", a.As(p.sign(p.key, nil), below("GET /status"), nil), 200)
	want(t, "another key", a.As(p.sign(stranger, nil), below("GET /status"), nil), 401)
	want(t, "no signature", a.As("eyJhbGciOiJub25lIn0.e30.", below("GET /status"), nil), 401)
	for _, changes := range []claims{{"aud": "mail"}, {"aud": "akin-page"}, {"iss": p.URL + "/other"}, {"exp": 1000}, {"exp": nil}, {"sub": ""}} {
		want(t, fmt.Sprint(changes), a.As(p.sign(p.key, changes), below("GET /status"), nil), 401)
	}
	for _, groups := range []any{nil, []string{"staff"}, "not radiology"} {
		want(t, "no rule", a.As(p.sign(p.key, claims{"groups": groups}), below("GET /status"), nil), 403)
	}
	both := p.sign(p.key, claims{"realm_access": claims{"roles": []string{"north-admin"}}})
	c := akintest.Decode[api.Session](t, a.As(both, below("GET /session"), nil).Body).Caller
	if c == nil || c.Name != "ada" || c.Role != "admin" || !slices.Equal(c.Archives, []string{"north"}) || len(c.Grants) != 0 {
		t.Errorf("two rules were added up: %+v", c)
	}
}

func TestAProviderThatIsDownStopsOnlyItsOwnUsers(t *testing.T) {
	p := startProvider(t)
	p.down.Store(true)
	a, token := serveWith(t, p), p.sign(p.key, nil)
	want(t, "the provider's token", a.As(token, below("GET /status"), nil), 503)
	want(t, "its login", a.As("", below("GET /login/oidc"), nil), 503)
	want(t, "Akin's own token", a.Try("GET /status", nil), 200)
	p.down.Store(false)
	want(t, "once it is back", a.As(token, below("GET /status"), nil), 200)
	p.down.Store(true)
	want(t, "with its keys known", a.As(token, below("GET /status"), nil), 200)
}

func TestALoginIsFinishedOnlyByTheBrowserThatBeganIt(t *testing.T) {
	p := startProvider(t)
	a := serveWith(t, p)
	visit := func(browser *http.Client, address string, status int) (location string) {
		t.Helper()
		response, err := browser.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if body, _ := io.ReadAll(response.Body); response.StatusCode != status {
			t.Fatalf("%s: status %d, want %d: %s", address, response.StatusCode, status, body)
		}
		return response.Header.Get("Location")
	}
	begin := a.URL + api.Prefix + "/login/oidc?next="
	callback := func(browser *http.Client) string {
		return visit(browser, visit(browser, begin+url.QueryEscape("/#case=1.2.3"), 303), 302)
	}
	own, other := newBrowser(), newBrowser()
	back := callback(own)
	visit(other, back, 401)
	callback(other)
	visit(other, back, 401)
	if next := visit(own, back, 303); next != "/#case=1.2.3" {
		t.Errorf("the browser is sent to %q", next)
	}
	visit(own, a.URL+api.Prefix+"/instances", 200)
	visit(own, back, 401)

	p.nonce.Store(new("of another login"))
	visit(other, callback(other), 401)
	visit(other, a.URL+api.Prefix+"/instances", 401)
	for _, next := range []string{"//example.org", `/\example.org`, "https://example.org", "/\t/example.org"} {
		visit(own, begin+url.QueryEscape(next), 400)
	}
}
