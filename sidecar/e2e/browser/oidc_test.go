package browser

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// serveProvider serves a provider that lets anyone in as ada at a click. It is on another
// site than Akin, so that the browser applies its rules for cookies on the way back.
func serveProvider(t *testing.T) (issuer string) {
	type object = map[string]any
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		self := "http://" + r.Host
		var answer any = object{
			"issuer": self, "jwks_uri": self + "/keys", "authorization_endpoint": self + "/login", "token_endpoint": self + "/token",
			"id_token_signing_alg_values_supported": []string{"EdDSA"},
		}
		switch r.URL.Path {
		case "/login":
			back := url.Values{"code": {r.FormValue("nonce")}, "state": {r.FormValue("state")}}
			fmt.Fprintf(w, `<!doctype html><a href="%s?%s">Continue</a>`, r.FormValue("redirect_uri"), back.Encode())
			return
		case "/keys":
			answer = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}}
		case "/token":
			claims := object{"iss": self, "aud": "akin", "sub": "ada", "nonce": r.FormValue("code"), "exp": time.Now().Add(time.Hour).Unix()}
			signed := must(must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil)).Sign(must(json.Marshal(claims))))
			answer = object{"access_token": "unused", "token_type": "Bearer", "id_token": must(signed.CompactSerialize())}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

func TestAnOIDCLoginComesBackToTheCase(t *testing.T) {
	b := launch(t)
	a := akintest.Serve(t, fmt.Sprintf(`[http]
		listen = "127.0.0.1:%d"
		public_url = "http://127.0.0.1:%[1]d"
		oidc = {issuer = %q, client_id = "akin", rules = [{claim = "sub", value = "ada", role = "reader"}]}`, testrig.FreePort(t), serveProvider(t)))
	image := akintest.Phantom(0, 1)
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, image)))

	b.open(a.URL + "/#" + caseRoute(a.Record(akintest.UID(image))))
	b.see(".login", "")
	b.look("login-oidc")
	b.click("a", "Log in with your hospital account")
	b.click("a", "Continue")
	b.see(".caller", "ada")
	b.see("h1", "chest-frontal-1") // the patient's ID, since the rule grants no names
}
