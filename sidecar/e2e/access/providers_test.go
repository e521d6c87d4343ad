package access

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/oidctest"
	"example.com/akin/sidecar/api"
)

// logInAtProvider goes to the provider and back in a new browser, and returns Akin's last answer.
func logInAtProvider(t *testing.T, a *akintest.Akin) (status int, body string) {
	t.Helper()
	return logInAtProviderWith(t, a, newBrowser())
}

func logInAtProviderWith(t *testing.T, a *akintest.Akin, browser *http.Client) (status int, body string) {
	t.Helper()
	address := a.URL + api.Prefix + "/login/oidc"
	for range 3 {
		response, err := browser.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(response.Body)
		response.Body.Close()
		status = response.StatusCode
		body = string(content)
		address = response.Header.Get("Location")
	}
	return status, body
}

func TestRolesThatAreOnlyInTheAccessTokenCountAtALogin(t *testing.T) {
	p := oidctest.Start(t)
	a := serveWith(t, p)
	p.IDClaims.Store(&claims{"groups": nil})
	roles := claims{"roles": []string{"offline_access", "north-admin"}}
	// Keycloak's default access token is for the audience "account".
	keycloaks := claims{"iss": p.Issuer, "aud": "account", "groups": nil, "realm_access": roles}
	for name, c := range map[string]struct {
		accessToken string
		want        int
	}{
		"Keycloak's":     {accessToken: p.Sign(keycloaks), want: http.StatusSeeOther},
		"opaque":         {accessToken: "opaque", want: http.StatusForbidden},
		"another key's":  {accessToken: oidctest.Start(t).Sign(keycloaks), want: http.StatusForbidden},
		"another user's": {accessToken: p.Sign(claims{"sub": "u-18", "realm_access": roles}), want: http.StatusForbidden},
	} {
		p.AccessToken.Store(&c.accessToken)
		if status, body := logInAtProvider(t, a); status != c.want {
			t.Errorf("%s access token: %d %s", name, status, body)
		}
	}
	want(t, "the same token as a bearer's", a.As(p.Sign(keycloaks), below("GET /status"), nil), 401)
}

func TestAnOverflowOfGroupsIsNamedWithItsRemedy(t *testing.T) {
	p := oidctest.Start(t)
	a := serveWith(t, p)
	namesCause := func(body string) bool {
		return strings.Contains(body, "200 groups") && strings.Contains(body, "app roles")
	}
	source := claims{"endpoint": p.Issuer + "/getMemberObjects"}
	for _, overflow := range []claims{
		{"groups": nil, "_claim_names": claims{"groups": "src1"}, "_claim_sources": claims{"src1": source}},
		{"groups": nil, "hasgroups": true},
	} {
		answer := a.As(p.Sign(overflow), below("GET /status"), nil)
		want(t, "a bearer token", answer, 403)
		p.IDClaims.Store(&overflow)
		status, body := logInAtProvider(t, a)
		if status != http.StatusForbidden || !namesCause(body) || !namesCause(string(answer.Body)) {
			t.Errorf("%v: the login gets %d %s, and the bearer %s", overflow, status, body, answer.Body)
		}
	}
}

func TestClaimsThatOnlyUserInfoHasCountAtALogin(t *testing.T) {
	p := oidctest.Start(t)
	a := serveWith(t, p)
	p.IDClaims.Store(&claims{"groups": nil})
	for subject, wanted := range map[string]int{"u-17": http.StatusSeeOther, "u-18": http.StatusForbidden} {
		p.UserInfo.Store(&claims{"sub": subject, "groups": []string{"radiology"}})
		if status, body := logInAtProvider(t, a); status != wanted {
			t.Errorf("with the claims of %s: %d %s", subject, status, body)
		}
	}
}

func TestAfterALogoutTheProviderIsToldToAskWhoTheUserIs(t *testing.T) {
	a := serveWith(t, oidctest.Start(t))
	browser := newBrowser()
	send := func(method, path string) (location string) {
		request, _ := http.NewRequestWithContext(t.Context(), method, a.URL+api.Prefix+path, nil)
		response, err := browser.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.Header.Get("Location")
	}
	expectPrompt := func(when string, wanted bool) {
		if location := send("GET", "/login/oidc"); strings.Contains(location, "prompt=login") != wanted {
			t.Errorf("%s, the browser is sent to %s", when, location)
		}
	}
	expectPrompt("at first", false)
	logInAtProviderWith(t, a, browser)
	send("DELETE", "/session")
	expectPrompt("after a log-out", true)
	logInAtProviderWith(t, a, browser)
	expectPrompt("after the next login", false)
}
