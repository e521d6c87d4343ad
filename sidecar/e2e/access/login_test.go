package access

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestASessionEndsWithLogoutOrWithItsToken(t *testing.T) {
	a := serve(t, "")
	anonymous := want(t, "a stranger", a.As("", below("GET /session"), nil), 200)
	s := akintest.Decode[api.Session](t, anonymous.Body)
	if s.Caller != nil || len(s.Logins) != 2 {
		t.Errorf("a stranger is told %+v", s)
	}
	token := mint(a, "ada")
	first := logIn(t, a, api.Login{Token: token})
	second := logIn(t, a, api.Login{Token: token})
	admin := logIn(t, a, api.Login{Token: a.Token})
	if !first.HttpOnly || first.SameSite != http.SameSiteStrictMode {
		t.Errorf("the cookie: %v", first)
	}
	s = akintest.Decode[api.Session](t, with(a, first, "GET /session").Body)
	if s.Caller == nil || s.Caller.Name != "ada" || s.Caller.Role != "reader" {
		t.Errorf("the session: %+v", s)
	}
	want(t, "beyond the role", with(a, first, "GET /tokens"), 403)
	want(t, "the cookie as a token", a.As(first.Value, below("GET /status"), nil), 401)
	want(t, "logout", with(a, first, "DELETE /session"), 200)
	want(t, "after logout", with(a, first, "GET /status"), 401)

	a.Stop()
	t.Setenv("AKIN_TOKEN", "a new token for the administrator")
	a.Start()
	want(t, "after a restart", with(a, second, "GET /status"), 200)
	want(t, "after a change of AKIN_TOKEN", with(a, admin, "GET /status"), 401)
	a.Run("token", "revoke", "ada")
	mint(a, "ada")
	want(t, "under a new token of the same name", with(a, second, "GET /status"), 401)
}

func TestALinkLogsInOnce(t *testing.T) {
	a := serve(t, "")
	code, ok := strings.CutPrefix(strings.TrimSpace(a.Run("login")), a.URL+"/#login=")
	if !ok {
		t.Fatalf("the link is %s", code)
	}
	want(t, "the code as a cookie", with(a, &http.Cookie{Name: "akin_session", Value: code}, "GET /status"), 401)
	var logins atomic.Int32
	var browsers sync.WaitGroup
	for range 8 {
		browsers.Go(func() {
			answer := a.As("", below("POST /session"), asJSON(api.Login{Link: code}))
			if strings.Contains(string(answer.Body), `"administrator"`) {
				logins.Add(1)
			}
		})
	}
	browsers.Wait()
	if logins.Load() != 1 {
		t.Errorf("%d logins", logins.Load())
	}
}

func TestALogoutEndsTheSessionsAndLinksOfItsLoginAndNoOthers(t *testing.T) {
	a := serve(t, "")
	linkOf := func(session *http.Cookie) api.Login {
		answer := want(t, "a link", with(a, session, "POST /login/links"), 200)
		return api.Login{Link: akintest.Decode[api.LoginLink](t, answer.Body).Code}
	}
	separate := logIn(t, a, api.Login{Token: a.Token})
	for leaving := range 3 {
		first := logIn(t, a, api.Login{Token: a.Token})
		second := logIn(t, a, linkOf(first))
		third := logIn(t, a, linkOf(second))
		unused := linkOf(first)
		sessions := []*http.Cookie{first, second, third}

		want(t, "logout", with(a, sessions[leaving], "DELETE /session"), 200)
		for _, session := range sessions {
			want(t, "a session of the same login", with(a, session, "GET /status"), 401)
		}
		want(t, "a link of the same login", a.As("", below("POST /session"), asJSON(unused)), 401)
	}
	want(t, "another login with the same token", with(a, separate, "GET /status"), 200)
}

func TestALinkDoesNotProlongASession(t *testing.T) {
	a := serve(t, "session_lifetime = '2s'")
	first := logIn(t, a, api.Login{Token: a.Token})
	link := akintest.Decode[api.LoginLink](t, with(a, first, "POST /login/links").Body)
	second := logIn(t, a, api.Login{Link: link.Code})
	session := akintest.Decode[api.Session](t, with(a, second, "GET /session").Body)
	if ends := session.Caller.ExpiresAt; !ends.Equal(link.ExpiresAt) {
		t.Errorf("the first session ends at %v, and the second at %v", link.ExpiresAt, ends)
	}
	testrig.Eventually(t, "the session to end", func() bool { return with(a, second, "GET /status").Status == 401 })
}

func TestAnotherOriginCanUseATokenButNotTheLogin(t *testing.T) {
	const viewer = "https://viewer.example.org"
	a := serve(t, "allowed_origins = ['https://Viewer.example.org:443/']")
	cookie := logIn(t, a, api.Login{Token: a.Token, Framed: true})
	if !cookie.Partitioned || !cookie.Secure || cookie.SameSite != http.SameSiteNoneMode {
		t.Errorf("the cookie of a frame: %v", cookie)
	}
	sameOrigin := []string{"Sec-Fetch-Site", "same-origin", "Origin", a.URL}
	want(t, "the page itself", with(a, cookie, "POST /login/links", sameOrigin...), 200)
	for _, header := range [][]string{
		{"Origin", viewer},
		{"Sec-Fetch-Site", "same-site", "Origin", viewer},
		{"Sec-Fetch-Site", "cross-site"},
	} {
		want(t, "a forged change", with(a, cookie, "POST /login/links", header...), 403)
		want(t, "a forged logout", with(a, cookie, "DELETE /session", header...), 403)
		want(t, "a forged login", a.As("", below("POST /session"), asJSON(api.Login{Token: a.Token}), header...), 403)
	}
	for origin, allowed := range map[string]string{viewer: viewer, viewer + ".example.net": ""} {
		for _, answer := range []akintest.Answer{
			a.As("", below("OPTIONS /login/links"), nil, "Origin", origin, "Access-Control-Request-Method", "POST"),
			want(t, "a token", a.Try("POST /login/links", nil, "Origin", origin, "Sec-Fetch-Site", "cross-site"), 200),
		} {
			allowsCookies := answer.Header.Get("Access-Control-Allow-Credentials") != ""
			if answer.Header.Get("Access-Control-Allow-Origin") != allowed || allowsCookies {
				t.Errorf("%s is told %v", origin, answer.Header)
			}
		}
	}
}
