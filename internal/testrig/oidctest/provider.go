// Package oidctest is an OpenID Connect provider for tests, at which one user is logged in.
package oidctest

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"
)

// What the provider knows Akin by.
const (
	Audience     = "akin-api"
	ClientID     = "akin-page"
	ClientSecret = "hush"
)

// Claims are those of a token.
type Claims = map[string]any

// Provider is a running provider.
type Provider struct {
	// Issuer is on another site than 127.0.0.1, so that a browser applies its rules for cookies on the way back.
	Issuer string
	// Down makes it hang up on every request.
	Down atomic.Bool
	// Nonce, if set, takes the place of the right one.
	Nonce atomic.Pointer[string]

	key ed25519.PrivateKey
}

// Start starts a provider with a new key.
func Start(t testing.TB) *Provider {
	p, routes := new(Provider), http.NewServeMux()
	_, p.key, _ = ed25519.GenerateKey(nil)
	routes.HandleFunc("/.well-known/openid-configuration", p.describe)
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public()}}})
	})
	routes.HandleFunc("/authorize", p.authorize)
	routes.HandleFunc("/token", p.token)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			panic(http.ErrAbortHandler)
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.Issuer = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return p
}

func answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	answer(w, Claims{
		"issuer": p.Issuer, "jwks_uri": p.Issuer + "/keys", "authorization_endpoint": p.Issuer + "/authorize", "token_endpoint": p.Issuer + "/token",
		"id_token_signing_alg_values_supported": []string{"EdDSA"},
	})
}

// authorize shows a link, "Continue", whose address is in the Location header too. The code is the request itself.
func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	query := url.Values{"code": {r.URL.RawQuery}, "state": {r.FormValue("state")}, "iss": {p.Issuer}, "session_state": {"1"}}
	back := r.FormValue("redirect_uri") + "?" + query.Encode()
	w.Header().Set("Location", back)
	fmt.Fprintf(w, `<!doctype html><a href="%s">Continue</a>`, html.EscapeString(back))
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	asked, _ := url.ParseQuery(r.FormValue("code"))
	if _, secret, _ := r.BasicAuth(); secret != ClientSecret || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	id := Claims{"aud": ClientID, "nonce": asked.Get("nonce")}
	if nonce := p.Nonce.Load(); nonce != nil {
		id["nonce"] = *nonce
	}
	answer(w, Claims{"access_token": "unused", "token_type": "Bearer", "id_token": p.Sign(id)})
}

// Sign returns a bearer token of the user ada, who is in the groups staff and radiology, with changes.
func (p *Provider) Sign(changes Claims) string {
	all := Claims{
		"iss": p.Issuer, "aud": Audience, "sub": "u-17", "preferred_username": "ada",
		"exp": time.Now().Add(time.Hour).Unix(), "groups": []string{"staff", "radiology"},
	}
	maps.Copy(all, changes)
	payload, _ := json.Marshal(all)
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: p.key}, nil)
	signed, _ := signer.Sign(payload)
	token, _ := signed.CompactSerialize()
	return token
}
