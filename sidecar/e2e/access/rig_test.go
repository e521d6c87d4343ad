package access

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// serve starts Akin. The settings follow its table [http], so they may add keys to that, and further tables.
func serve(t *testing.T, settings string) *akintest.Akin {
	t.Helper()
	return akintest.Serve(t, "[http]\nlisten = '127.0.0.1:0'\n"+settings)
}

func asJSON(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// mint makes a token with the command line.
func mint(a *akintest.Akin, name string, flags ...string) string {
	return strings.TrimSpace(a.Run(append([]string{"token", "create", name}, flags...)...))
}

// below puts a route such as "GET /status" below the API's prefix.
func below(route string) string { return strings.Replace(route, " ", " "+api.Prefix, 1) }

// want checks an answer's status, and that an error comes as a problem document. It returns the answer.
func want(t *testing.T, what string, answer akintest.Answer, status int) akintest.Answer {
	t.Helper()
	if answer.Status != status {
		t.Fatalf("%s: status %d, want %d: %s", what, answer.Status, status, answer.Body)
	}
	media := answer.Header.Get("Content-Type")
	if status >= 400 && !strings.HasPrefix(media, "application/problem+json") {
		t.Errorf("%s: the error is %s", what, media)
	}
	return answer
}

// importPhantom indexes an image, and returns its summary.
func importPhantom(t *testing.T, a *akintest.Akin, seed int) api.Summary {
	t.Helper()
	return akintest.Call[api.Imported](a, "POST /import", akintest.Encode(t, akintest.Phantom(0, seed))).Summary
}

// logIn returns the session's cookie.
func logIn(t *testing.T, a *akintest.Akin, login api.Login) *http.Cookie {
	t.Helper()
	answer := want(t, "login", a.As("", below("POST /session"), asJSON(login)), 200)
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	if err != nil {
		t.Fatal(err)
	}
	return cookie
}

// with makes a request with a session's cookie in place of a token.
func with(a *akintest.Akin, cookie *http.Cookie, route string, header ...string) akintest.Answer {
	return a.As("", below(route), nil, append(header, "Cookie", cookie.Name+"="+cookie.Value)...)
}

// newBrowser returns a client that keeps cookies, and stops at each redirect.
func newBrowser() *http.Client {
	jar, _ := cookiejar.New(nil)
	stop := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Jar: jar, CheckRedirect: stop}
}
