// Package oidctest is an OpenID Connect provider for tests, at which one user is logged in.
package oidctest

import (
	"cmp"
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

// These values are Akin's registration at the provider.
const (
	Audience     = "akin-api"
	ClientID     = "akin-page"
	ClientSecret = "hush"
)

// Claims are the claims of a JSON Web Token, by name.
type Claims = map[string]any

// Provider is a running OpenID Connect provider.
type Provider struct {
	// Issuer is on another site than 127.0.0.1, so that a browser applies its rules for cookies on the way back.
	Issuer string
	// Down makes the provider drop the connection of every request.
	Down atomic.Bool
	// Nonce, if set, goes into ID tokens in place of the nonce that the client asked for.
	Nonce atomic.Pointer[string]
	// AccessToken, if set, comes with each ID token in place of an opaque one.
	AccessToken atomic.Pointer[string]
	// IDClaims, if set, add to the claims of ID tokens, or replace them.
	IDClaims atomic.Pointer[Claims]
	// UserInfo, if set, is the answer of the UserInfo endpoint, which otherwise refuses.
	UserInfo atomic.Pointer[Claims]

	key ed25519.PrivateKey
}

// Start starts a provider with a new key.
func Start(t testing.TB) *Provider {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	p := &Provider{key: key}
	routes := http.NewServeMux()
	routes.HandleFunc("/.well-known/openid-configuration", p.serveDiscovery)
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public()}}})
	})
	routes.HandleFunc("/authorize", p.serveAuthorization)
	routes.HandleFunc("/token", p.serveToken)
	routes.HandleFunc("/userinfo", p.serveUserInfo)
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

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func (p *Provider) serveDiscovery(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, Claims{
		"issuer":                                p.Issuer,
		"jwks_uri":                              p.Issuer + "/keys",
		"authorization_endpoint":                p.Issuer + "/authorize",
		"token_endpoint":                        p.Issuer + "/token",
		"userinfo_endpoint":                     p.Issuer + "/userinfo",
		"id_token_signing_alg_values_supported": []string{"EdDSA"},
	})
}

func (p *Provider) serveUserInfo(w http.ResponseWriter, _ *http.Request) {
	claims := p.UserInfo.Load()
	if claims == nil {
		http.Error(w, "invalid_token", http.StatusUnauthorized)
		return
	}
	writeJSON(w, claims)
}

// serveAuthorization shows a link back to the client, "Continue", whose address is in the Location header too.
// The authorization code is the request's own query, so that the provider has nothing to remember.
func (p *Provider) serveAuthorization(w http.ResponseWriter, r *http.Request) {
	query := url.Values{
		"code":          {r.URL.RawQuery},
		"state":         {r.FormValue("state")},
		"iss":           {p.Issuer},
		"session_state": {"1"},
	}
	back := r.FormValue("redirect_uri") + "?" + query.Encode()
	w.Header().Set("Location", back)
	fmt.Fprintf(w, `<!doctype html><a href="%s">Continue</a>`, html.EscapeString(back))
}

// serveToken exchanges an authorization code for an ID token, if the client's secret and PKCE verifier are right.
func (p *Provider) serveToken(w http.ResponseWriter, r *http.Request) {
	authorization, _ := url.ParseQuery(r.FormValue("code"))
	_, secret, _ := r.BasicAuth()
	challenge := oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	if secret != ClientSecret || challenge != authorization.Get("code_challenge") {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	claims := Claims{"aud": ClientID, "nonce": authorization.Get("nonce")}
	if nonce := p.Nonce.Load(); nonce != nil {
		claims["nonce"] = *nonce
	}
	if changes := p.IDClaims.Load(); changes != nil {
		maps.Copy(claims, *changes)
	}
	accessToken := cmp.Or(p.AccessToken.Load(), new("opaque"))
	writeJSON(w, Claims{"access_token": *accessToken, "token_type": "Bearer", "id_token": p.Sign(claims)})
}

// Sign returns a bearer token of the user ada, who is in the groups staff and radiology.
// The claims in changes add to hers, or replace them.
func (p *Provider) Sign(changes Claims) string {
	all := Claims{
		"iss":                p.Issuer,
		"aud":                Audience,
		"sub":                "u-17",
		"preferred_username": "ada",
		"exp":                time.Now().Add(time.Hour).Unix(),
		"groups":             []string{"staff", "radiology"},
	}
	maps.Copy(all, changes)
	payload, _ := json.Marshal(all)
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: p.key}, nil)
	signed, _ := signer.Sign(payload)
	token, _ := signed.CompactSerialize()
	return token
}
