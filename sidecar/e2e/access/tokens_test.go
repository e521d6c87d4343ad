package access

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestATokenOutlastsARestartButNotItsRevocationOrExpiry(t *testing.T) {
	a := serve(t, "")
	token := mint(a, "viewer")
	a.Stop()
	madeOffline := mint(a, "other", "--days", "1")
	a.Start()
	want(t, "after a restart", a.As(token, below("GET /status"), nil), 200)
	if list := a.Run("token", "list"); !strings.Contains(list, "viewer") || strings.Contains(list, token) {
		t.Errorf("the list:\n%s", list)
	}
	a.Run("token", "revoke", "viewer")
	want(t, "revoked", a.As(token, below("GET /status"), nil), 401)
	want(t, "another token", a.As(madeOffline, below("GET /status"), nil), 200)

	holder := api.Holder{Name: "brief", Role: "reader", ExpiresAt: time.Now().Add(2 * time.Second)}
	brief := akintest.Call[api.Token](a, "POST /tokens", asJSON(holder))
	cookie := logIn(t, a, api.Login{Token: brief.Secret})
	testrig.Eventually(t, "the token to expire", func() bool {
		return a.As(brief.Secret, below("GET /status"), nil).Status == 401
	})
	want(t, "its session", with(a, cookie, "GET /status"), 401)
}

func TestRenewalEndsTheOldSecretAndKeepsTheExpiryUnlessAsked(t *testing.T) {
	a := serve(t, "")
	renew := func(flags ...string) api.Token {
		return akintest.RunJSON[api.Token](a, append([]string{"token", "renew", "viewer"}, flags...)...)
	}
	old := mint(a, "viewer", "--days", "1")
	cookie := logIn(t, a, api.Login{Token: old})
	soon := time.Now().AddDate(0, 0, 2)
	same := renew()
	longer := renew("--days", "3")
	if same.ExpiresAt.IsZero() || same.ExpiresAt.After(soon) || longer.ExpiresAt.Before(soon) {
		t.Errorf("it ends at %v, and with --days at %v", same.ExpiresAt, longer.ExpiresAt)
	}
	want(t, "the old secret", a.As(old, below("GET /status"), nil), 401)
	want(t, "its session", with(a, cookie, "GET /status"), 401)
	want(t, "an end in the past", a.Try("POST /tokens/viewer/renewal?expires_at=2001-01-01T00:00:00Z", nil), 400)
	want(t, "the new secret", a.As(longer.Secret, below("GET /status"), nil), 200)
}

func TestNoSecretIsStoredOrLogged(t *testing.T) {
	a := serve(t, "")
	token := mint(a, "viewer")
	const mistyped = "a-mistyped-token"
	cookie := logIn(t, a, api.Login{Token: token})
	link := akintest.Call[api.LoginLink](a, "POST /login/links", nil)
	secrets := []string{token, cookie.Value, link.Code, mistyped}
	want(t, "a wrong token", a.As(mistyped, below("GET /status"), nil), 401)
	a.Stop()
	kept := []byte(a.Log.String())
	err := filepath.WalkDir(a.Data(), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		kept = append(kept, content...)
		return err
	})
	if err != nil || !bytes.Contains(kept, []byte("viewer")) {
		t.Fatal("the data folder was not read:", err)
	}
	for n, secret := range secrets {
		if bytes.Contains(kept, []byte(secret)) {
			t.Errorf("secret %d is kept", n)
		}
	}
}

func TestAnAdministratorCannotReachBeyondTheirOwnToken(t *testing.T) {
	a := serve(t, "[archives.north]\nkind = 'folder'\npath = '.'\nexisting = 'ignore'")
	local := mint(a, "local", "--role", "admin", "--archive", "north", "--grant", "names", "--days", "2")
	mint(a, "wide")
	soon := time.Now().Add(time.Hour)
	north := []string{"north"}
	for _, c := range []struct {
		wanted api.Holder
		status int
	}{
		{api.Holder{Name: "all-archives", ExpiresAt: soon}, 403},
		{api.Holder{Name: "more-archives", Archives: []string{"north", "imported"}, ExpiresAt: soon}, 403},
		{api.Holder{Name: "more-grants", Archives: north, Grants: []string{"cervigrams"}, ExpiresAt: soon}, 403},
		{api.Holder{Name: "for-ever", Archives: north}, 403},
		{api.Holder{Name: "longer", Archives: north, ExpiresAt: soon.AddDate(0, 0, 3)}, 403},
		{api.Holder{Name: "Administrator", Archives: north, ExpiresAt: soon}, 400},
		{api.Holder{Name: "no-archives", Archives: []string{}, ExpiresAt: soon}, 400},
		{api.Holder{Name: "misspelt", Archives: north, Grants: []string{"name"}, ExpiresAt: soon}, 400},
		{api.Holder{Name: "wide", Archives: north, ExpiresAt: soon}, 409},
		{api.Holder{Name: "within", Archives: north, Grants: []string{"names"}, ExpiresAt: soon}, 200},
	} {
		c.wanted.Role = "admin"
		want(t, c.wanted.Name, a.As(local, below("POST /tokens"), asJSON(c.wanted)), c.status)
	}
	list := a.As(local, below("GET /tokens"), nil).Body
	if bytes.Contains(list, []byte("wide")) || !bytes.Contains(list, []byte("within")) {
		t.Errorf("the list: %s", list)
	}
	want(t, "renewing a wider token", a.As(local, below("POST /tokens/wide/renewal"), nil), 404)
	renewForLonger := below("POST /tokens/local/renewal?expires_at=2999-01-01T00:00:00Z")
	want(t, "renewing one's own for longer", a.As(local, renewForLonger, nil), 403)
	want(t, "revoking a wider token", a.As(local, below("DELETE /tokens/wide"), nil), 404)
	for _, route := range []string{"POST /models", "POST /models/1/use", "POST /models/1/approve"} {
		want(t, route, a.As(local, below(route), nil), 403)
	}
}
