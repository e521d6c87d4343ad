package browser

import (
	"fmt"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/oidctest"
)

func TestAnOIDCLoginComesBackToTheCase(t *testing.T) {
	b := launch(t)
	a := akintest.Serve(t, fmt.Sprintf(`[http]
		listen = "127.0.0.1:%d"
		public_url = "http://127.0.0.1:%[1]d"
		[http.oidc]
		issuer = %q
		client_id = %q
		client_secret = %q
		rules = [{claim = "groups", value = "radiology", role = "reader"}]`,
		testrig.FreePort(t), oidctest.Start(t).Issuer, oidctest.ClientID, oidctest.ClientSecret))
	image := akintest.Phantom(0, 1)
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "image.dcm", akintest.Encode(t, image)))

	b.open(a.URL + "/#" + caseRoute(a.Record(akintest.UID(image))))
	b.see(".login", "")
	b.look("login-oidc")
	b.click("a", "Log in with your hospital account")
	b.click("a", "Continue")
	b.see(".caller", "ada")
	// The heading is the patient's ID, since the rule grants no names.
	b.see("h1", "chest-frontal-1")
}
