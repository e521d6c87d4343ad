package access

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/oidctest"
	"example.com/akin/sidecar/api"
)

type claims = oidctest.Claims

func serveWith(t *testing.T, p *oidctest.Provider) *akintest.Akin {
	return akintest.Serve(t, fmt.Sprintf(`
[http]
listen = '127.0.0.1:%d'
public_url = 'http://127.0.0.1:%[1]d'
[http.oidc]
issuer = %q
audience = %q
client_id = %q
client_secret = %q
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
[[http.oidc.rules]]
claim = 'groups'
value = 'colposcopy'
role = 'annotator'
grants = ['cervigrams']
`, testrig.FreePort(t), p.Issuer, oidctest.Audience, oidctest.ClientID, oidctest.ClientSecret))
}

func TestOnlyTheProvidersTokensForAkinAreAccepted(t *testing.T) {
	p := oidctest.Start(t)
	a := serveWith(t, p)
	want(t, "a reader", a.As(p.Sign(nil), below("GET /status"), nil), 200)
	forged := oidctest.Start(t).Sign(claims{"iss": p.Issuer})
	want(t, "another key", a.As(forged, below("GET /status"), nil), 401)
	want(t, "no signature", a.As("eyJhbGciOiJub25lIn0.e30.", below("GET /status"), nil), 401)
	for _, changes := range []claims{
		{"aud": "mail"},
		{"aud": oidctest.ClientID},
		{"iss": p.Issuer + "/other"},
		{"exp": 1000},
		{"exp": nil},
		{"sub": ""},
	} {
		want(t, fmt.Sprint(changes), a.As(p.Sign(changes), below("GET /status"), nil), 401)
	}
	for _, groups := range []any{nil, []string{"staff"}, "not radiology"} {
		want(t, "no rule", a.As(p.Sign(claims{"groups": groups}), below("GET /status"), nil), 403)
	}
	both := p.Sign(claims{"realm_access": claims{"roles": []string{"north-admin"}}})
	c := akintest.Decode[api.Session](t, a.As(both, below("GET /session"), nil).Body).Caller
	if c == nil || c.Name != "ada" || c.Role != "admin" || !slices.Equal(c.Archives, []string{"north"}) ||
		len(c.Grants) != 0 {
		t.Errorf("two rules were added up: %+v", c)
	}
}

func TestAProviderThatIsDownStopsOnlyItsOwnUsers(t *testing.T) {
	p := oidctest.Start(t)
	p.Down.Store(true)
	a := serveWith(t, p)
	token := p.Sign(nil)
	want(t, "the provider's token", a.As(token, below("GET /status"), nil), 503)
	want(t, "its login", a.As("", below("GET /login/oidc"), nil), 503)
	want(t, "Akin's own token", a.Try("GET /status", nil), 200)
	p.Down.Store(false)
	want(t, "once it is back", a.As(token, below("GET /status"), nil), 200)
	p.Down.Store(true)
	want(t, "with its keys known", a.As(token, below("GET /status"), nil), 200)
}

func TestALoginIsFinishedOnlyByTheBrowserThatBeganIt(t *testing.T) {
	p := oidctest.Start(t)
	a := serveWith(t, p)
	visit := func(browser *http.Client, address string, status int) (location string) {
		t.Helper()
		response, err := browser.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		if response.StatusCode != status {
			t.Fatalf("%s: status %d, want %d: %s", address, response.StatusCode, status, body)
		}
		return response.Header.Get("Location")
	}
	begin := a.URL + api.Prefix + "/login/oidc?next="
	// callback begins a login, and returns the address at which the provider sends the browser back.
	callback := func(browser *http.Client) string {
		provider := visit(browser, begin+url.QueryEscape("/#case=1.2.3"), 303)
		return visit(browser, provider, 200)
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

	p.Nonce.Store(new("of another login"))
	visit(other, callback(other), 401)
	visit(other, a.URL+api.Prefix+"/instances", 401)
	for _, next := range []string{"//example.org", `/\example.org`, "https://example.org", "/\t/example.org"} {
		visit(own, begin+url.QueryEscape(next), 400)
	}
}
