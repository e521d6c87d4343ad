package pacstest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"example.com/akin/internal/testrig"
)

// login is how a client comes by the bearer token that every dialect wants.
type login int

const (
	// clientCredentials is the OAuth grant of that name, as Keycloak and Entra ID offer it.
	clientCredentials login = iota
	// serviceAccount is a JWT that the client signs with the key of one of Google's service accounts (RFC 7523).
	serviceAccount
	// tokenInFile is a token that another program gets, and keeps up to date in a file.
	tokenInFile
)

const (
	tokenPath    = "/token"
	clientID     = "akin"
	clientSecret = "hush"
	accountEmail = "akin@project.iam.example.org"
	googleScope  = "https://www.googleapis.com/auth/cloud-healthcare"
)

// accountKey is shared by all stand-ins, since making a key takes long.
var accountKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// logins is the token endpoint of an archive. One token is valid at a time.
type logins struct {
	// settings are the lines of Akin's configuration that log in.
	settings string

	t        testing.TB
	way      login
	tokenURL string
	dir      string

	mu    sync.Mutex
	token string
}

func newLogins(t testing.TB, way login, tokenURL string) *logins {
	l := &logins{t: t, way: way, tokenURL: tokenURL, dir: t.TempDir()}
	tokenFile := l.expire()
	switch way {
	case clientCredentials:
		l.settings = fmt.Sprintf("token_url = %q\nclient_id = %q\nclient_secret = %q\n", tokenURL, clientID, clientSecret)
	case serviceAccount:
		l.settings = fmt.Sprintf("service_account_file = %q\n", l.writeKeyFile())
	case tokenInFile:
		l.settings = fmt.Sprintf("token = %q\n", "file:"+tokenFile)
	}
	return l
}

// writeKeyFile writes the key of the service account as Google gives it out, and returns its path.
func (l *logins) writeKeyFile() string {
	key, err := accountKey()
	if err != nil {
		l.t.Fatal(err)
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		l.t.Fatal(err)
	}
	content, _ := json.Marshal(map[string]string{ // Strings always marshal.
		"type":           "service_account",
		"client_email":   accountEmail,
		"private_key_id": "1",
		"private_key":    string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})),
		"token_uri":      l.tokenURL,
	})
	return testrig.WriteFile(l.t, l.dir, "key.json", content)
}

// expire replaces the valid token, and returns the path of the file that has it.
func (l *logins) expire() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.token = rand.Text()
	return testrig.WriteFile(l.t, l.dir, "token", []byte(l.token+"\n"))
}

func (l *logins) validToken() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.token
}

func (l *logins) accepts(r *http.Request) bool {
	return r.Header.Get("Authorization") == "Bearer "+l.validToken()
}

func (l *logins) serveToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if !l.grants(r) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant"}`)
		return
	}
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, l.validToken())
}

func (l *logins) grants(r *http.Request) bool {
	switch r.FormValue("grant_type") {
	case "client_credentials":
		id, secret, _ := r.BasicAuth()
		return l.way == clientCredentials && id == clientID && secret == clientSecret
	case "urn:ietf:params:oauth:grant-type:jwt-bearer":
		return l.way == serviceAccount && l.isValidAssertion(r.FormValue("assertion"))
	}
	return false
}

func (l *logins) isValidAssertion(assertion string) bool {
	key, err := accountKey()
	if err != nil {
		return false
	}
	token, err := jwt.ParseSigned(assertion, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return false
	}
	var claims struct {
		Issuer   string `json:"iss"`
		Audience string `json:"aud"`
		Scope    string `json:"scope"`
	}
	err = token.Claims(&key.PublicKey, &claims)
	return err == nil && claims.Issuer == accountEmail && claims.Audience == l.tokenURL && claims.Scope == googleScope
}
