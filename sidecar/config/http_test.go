package config

import (
	"strings"
	"testing"
)

func TestUnsafeAccessSettingsAreRefused(t *testing.T) {
	const archive = "[archives.main]\nkind = 'dicomweb'\nurl = 'http://127.0.0.1:8042'\n"
	for text, want := range map[string]string{
		"[http]\nallowed_origins = ['*']":                                   "no path or wildcard",
		"[http]\nallowed_origins = ['https://a.example.org; script-src *']": "no path or wildcard",
		"[http]\npublic_url = 'https://example.org/akin'":                   "no path or wildcard",
		"[http.oidc]\nissuer = 'http://login.example.org'\naudience = 'a'":  "https://",
		"[http.oidc]\nissuer = 'https://login.example.org'":                 "set audience",
		"[http.oidc]\nissuer = 'https://example.org'\nclient_id = 'a'":      "needs http.public_url",
		archive + "token = 't'\nusername = 'u'":                             "only one of",
		archive + "client_id = 'a'\nclient_secret = 's'":                    "token_url must be",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOnlyTheAllowedOriginsMayFrameThePage(t *testing.T) {
	const twoOrigins = "[http]\nallowed_origins = ['https://A.example.org:443/', 'http://[::1]:8042']"
	for text, want := range map[string]string{
		"":         "frame-ancestors 'none'",
		twoOrigins: "frame-ancestors https://a.example.org http://[::1]:8042",
	} {
		if c, err := loadText(t, text); err != nil || c.HTTP.FrameAncestors() != want {
			t.Errorf("%q: got %+v, %v", text, c, err)
		}
	}
}

func TestAnIssuerOnLoopbackNeedsNoTLS(t *testing.T) {
	for _, host := range []string{"localhost:8080", "127.0.0.1:8080", "[::1]:8080", "[::1]"} {
		if _, err := loadText(t, "[http.oidc]\naudience = 'a'\nissuer = 'http://"+host+"'"); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
}
