package api

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	// sessionCookie is sent only with requests from Akin's own site. A viewer elsewhere can still open the page,
	// which needs no login. The page's own calls then carry the cookie.
	sessionCookie = "akin_session"
	// framedCookie is the session of a page that another site has framed. A browser keeps one for each such site.
	framedCookie = "akin_framed"
	// attemptCookie lasts while a browser is away at the OIDC provider.
	attemptCookie = "akin_attempt"
	// lastLoginCookie has the ID of the browser's last login at the OIDC provider. It outlasts that login.
	lastLoginCookie = "akin_last_login"
)

// These lifetimes of a cookie have a special meaning.
const (
	untilBrowserCloses time.Duration = 0
	alreadyExpired                   = -time.Second
)

// maxSessionCookies bounds how many cookies of a request are tried, since each costs a query.
const maxSessionCookies = 4

func (c *call) sessionCookies() []*http.Cookie {
	request := c.web.Request()
	cookies := slices.Concat(request.CookiesNamed(sessionCookie), request.CookiesNamed(framedCookie))
	return cookies[:min(len(cookies), maxSessionCookies)]
}

func (c *call) setCookie(name, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     Prefix,
		MaxAge:   int(lifetime.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
		Secure:   strings.HasPrefix(c.publicURL(), "https:"),
	}
	switch name {
	case framedCookie:
		cookie.SameSite = http.SameSiteNoneMode
		cookie.Partitioned = true
		cookie.Secure = true
	case attemptCookie, lastLoginCookie:
		// The browser must send these when it comes from another site, such as the provider's.
		cookie.SameSite = http.SameSiteLaxMode
		cookie.Path = oidcPath
	}
	c.web.SetCookie(cookie)
}

func (c *call) deleteCookie(name string) {
	c.setCookie(name, "", alreadyExpired)
}

// publicURL returns Akin's address as browsers know it.
func (c *call) publicURL() string {
	requested := url.URL{Scheme: "http", Host: c.web.Request().Host}
	if c.web.IsTLS() {
		requested.Scheme = "https"
	}
	return cmp.Or(c.Config.HTTP.PublicURL, requested.String())
}
