package browser

import (
	"fmt"
	"net/url"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/oidctest"
	"example.com/akin/sidecar/api"
)

func TestAnOIDCLoginSaysWhyItFailsAndComesBackToTheCase(t *testing.T) {
	t.Parallel()
	b := launch(t)
	provider := oidctest.Start(t)
	a := akintest.Serve(t, fmt.Sprintf(`[http]
		listen = "127.0.0.1:%d"
		public_url = "http://127.0.0.1:%[1]d"
		[http.oidc]
		issuer = %q
		client_id = %q
		client_secret = %q
		rules = [{claim = "groups", value = "radiology", role = "reader"}]`,
		testrig.FreePort(t), provider.Issuer, oidctest.ClientID, oidctest.ClientSecret))
	image := akintest.Phantom(0, 1)
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, image)))

	b.open(a.URL + "/#" + caseRoute(a.Record(akintest.UID(image))))
	b.see(".login", "")
	b.look("login-oidc")

	seeRefusal := func(reason string) {
		t.Helper()
		b.see(`[role="alert"]`, reason)
		b.look("login-refused")
		b.click("a", "Back to the login")
	}
	provider.Down.Store(true)
	b.click("a", oidcButton)
	seeRefusal("login service does not answer")
	provider.Down.Store(false)
	provider.IDClaims.Store(&oidctest.Claims{"groups": []string{"staff"}})
	b.click("a", oidcButton)
	b.click("a", "Continue")
	seeRefusal("Your account has no access to Akin")
	provider.IDClaims.Store(nil)

	b.click("a", oidcButton)
	b.click("a", "Continue")
	b.see(".caller", "ada")
	// The heading is the patient's ID, since the rule grants no names.
	b.see("h1", "chest-frontal-1")

	// The provider's own word for a refusal comes in the address, where anyone can write it.
	b.open(a.URL + api.Prefix + "/login/oidc/callback?error=" + url.QueryEscape("<i>access_denied</i>"))
	b.see(`[role="alert"]`, "refused or cancelled")
	b.see("details", "<i>access_denied</i>")
}
