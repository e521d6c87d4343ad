package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/access"
)

const (
	// sessionCookie is sent only from Akin's own site. The page is the same for everyone,
	// so a viewer elsewhere can still open it: the page's own calls then carry the cookie.
	sessionCookie = "akin_session"
	// framedCookie serves a page that another site has framed. A browser keeps one for each such site.
	framedCookie = "akin_framed"
	// attemptCookie lasts while a browser is away at the OIDC provider.
	attemptCookie   = "akin_attempt"
	attemptLifetime = 10 * time.Minute

	oidcPath     = Prefix + "/login/oidc"
	callbackPath = oidcPath + "/callback"
)

func (s *server) loginRoutes() {
	const session = Prefix + "/session"
	handle(s, operation{id: "get-session", route: "GET " + session,
		summary: "Tell who is calling, and how one can log in"}, (*call).getSession)
	handle(s, operation{id: "log-in", route: "POST " + session,
		summary: "Exchange a token, or the code of a login link, for a session cookie"}, (*call).logIn)
	handle(s, operation{id: "log-out", route: "DELETE " + session,
		summary: "End the session"}, (*call).logOut)
	handle(s, operation{id: "create-login-link", route: "POST " + Prefix + "/login/links", role: access.Reader,
		summary: "Make a link that logs a browser in as the caller, once and soon"}, (*call).createLink)
	handleRaw(s, operation{id: "begin-oidc-login", route: "GET " + oidcPath,
		summary: "Send a browser to the OIDC provider"}, (*call).beginOIDC)
	handleRaw(s, operation{id: "finish-oidc-login", route: "GET " + callbackPath, anyQuery: true, // providers add their own
		summary: "Take a browser back from the OIDC provider"}, (*call).finishOIDC)
}

// Session is what a page needs to know before it shows anything.
type Session struct {
	Caller *Holder  `json:"caller,omitempty" doc:"Absent until someone has logged in"`
	Logins []string `json:"logins" doc:"The ways to log in: token, link, and perhaps oidc"`
	// The page needs them to check where a message to its frame comes from.
	AllowedOrigins []string `json:"allowed_origins,omitempty" doc:"The origins that may frame the page"`
}

func (c *call) session() *Session {
	s := &Session{Logins: []string{"token", "link"}, AllowedOrigins: c.http.AllowedOrigins}
	if c.Gate.Provider.OffersLogin() {
		s.Logins = append(s.Logins, "oidc")
	}
	if c.Role != access.Anyone {
		s.Caller = new(holder(c.Name, c.Rights, c.Expires))
	}
	return s
}

func (c *call) getSession(ctx context.Context, _ *none) (*Session, error) {
	err := c.identify(ctx)
	return c.session(), err
}

// Login holds one of a token and a link's code.
type Login struct {
	Token  string `json:"token,omitempty" maxLength:"16384"`
	Link   string `json:"link,omitempty" maxLength:"64" doc:"What follows #login= in a login link"`
	Framed bool   `json:"framed,omitempty" doc:"The page is in another site's frame, and needs a partitioned cookie"`
}

func (c *call) logIn(ctx context.Context, in *body[Login]) (_ *Session, err error) {
	switch login := in.Body; {
	case (login.Token == "") == (login.Link == ""):
		err = problemf(http.StatusBadRequest, "send either token or link")
	case login.Framed && len(c.http.AllowedOrigins) == 0:
		err = problemf(http.StatusBadRequest, "http.allowed_origins lets no site frame the page")
	case login.Link != "":
		err = c.accept(c.Gate.UseLink(ctx, login.Link))
	default:
		err = c.accept(c.Gate.Identify(ctx, strings.TrimSpace(login.Token)))
	}
	if err == nil {
		err = c.startSession(ctx, in.Body.Framed)
	}
	return c.session(), err
}

// startSession gives the accepted caller a new session, in place of any that the browser had.
func (c *call) startSession(ctx context.Context, framed bool) error {
	if !c.limits.allowRequest(c.Caller) {
		return c.tooMany("more logins than http.requests_per_second allows")
	}
	if _, err := c.endSessions(ctx); err != nil {
		return err
	}
	secret, err := c.Gate.StartSession(ctx, &c.Caller)
	if err != nil {
		return err
	}
	name := sessionCookie
	if framed {
		name = framedCookie
	}
	c.notable = true
	c.setCookie(name, secret, 0)
	return nil
}

// endSessions ends the sessions whose cookies the request has, and returns whose they were.
func (c *call) endSessions(ctx context.Context) (last access.Caller, err error) {
	for _, cookie := range c.sessionCookies() {
		c.setCookie(cookie.Name, "", -time.Second)
		caller, err := c.Gate.Session(ctx, cookie.Value) // so that a stranger cannot make the database write
		if err == nil {
			last, err = caller, c.Gate.EndSession(ctx, cookie.Value)
		}
		if err != nil && !errors.Is(err, access.ErrUnknownToken) {
			return last, err
		}
	}
	return last, nil
}

func (c *call) logOut(ctx context.Context, _ *none) (*Session, error) {
	was, err := c.endSessions(ctx)
	c.Name, c.Via = was.Name, was.Via // for the audit log
	return c.session(), err
}

func (c *call) sessionCookies() []*http.Cookie {
	cookies := slices.Concat(c.web.Request().CookiesNamed(sessionCookie), c.web.Request().CookiesNamed(framedCookie))
	return cookies[:min(len(cookies), 4)] // each costs a query
}

// setCookie sets a cookie that ends with the browser if life is 0, and removes one if it is negative.
func (c *call) setCookie(name, value string, life time.Duration) {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: Prefix, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: strings.HasPrefix(c.origin(), "https:"),
	}
	switch name {
	case framedCookie:
		cookie.SameSite, cookie.Partitioned, cookie.Secure = http.SameSiteNoneMode, true, true
	case attemptCookie: // the browser comes back from another site
		cookie.SameSite, cookie.Path = http.SameSiteLaxMode, oidcPath
	}
	c.web.SetCookie(cookie)
}

// origin returns Akin's address as browsers know it.
func (c *call) origin() string {
	asked := url.URL{Scheme: "http", Host: c.web.Request().Host}
	if c.web.IsTLS() {
		asked.Scheme = "https"
	}
	return cmp.Or(c.http.PublicURL, asked.String())
}

// LoginLink logs a browser in, once.
type LoginLink struct {
	URL       string    `json:"url" doc:"The page's address, with the code in the fragment, which reaches no server or log"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (c *call) createLink(ctx context.Context, _ *none) (LoginLink, error) {
	code, expires, err := c.Gate.NewLink(ctx, c.Caller)
	return LoginLink{c.origin() + "/#login=" + code, code, expires}, err
}

type redirect struct {
	Status   int
	Location string `header:"Location"`
}

// ownPath is a path that no browser takes for another host's, as it does //host and /\host.
var ownPath = regexp.MustCompile(`^/([A-Za-z0-9#?][!-\[\]-~]*)?$`)

var errNoOIDC = problemf(http.StatusNotFound, "http.oidc.client_id is not configured")

type beginInput struct {
	Next string `query:"next" default:"/" maxLength:"1024" doc:"The path in Akin, with any fragment, to come back to"`
}

func (c *call) beginOIDC(ctx context.Context, in *beginInput) (*redirect, error) {
	if !c.Gate.Provider.OffersLogin() {
		return nil, errNoOIDC
	}
	if !ownPath.MatchString(in.Next) {
		return nil, problemf(http.StatusBadRequest, "next must be a path in Akin")
	}
	attempt := access.NewAttempt(c.origin() + callbackPath)
	location, err := c.Gate.Provider.LoginURL(ctx, attempt)
	if err != nil {
		return nil, c.accept(access.Caller{}, err)
	}
	c.setCookie(attemptCookie, url.Values{"secret": {attempt.Secret}, "next": {in.Next}}.Encode(), attemptLifetime)
	return &redirect{http.StatusSeeOther, location}, nil
}

type finishInput struct {
	Attempt string `cookie:"akin_attempt"`
	State   string `query:"state"`
	Code    string `query:"code"`
	Error   string `query:"error"`
}

func (c *call) finishOIDC(ctx context.Context, in *finishInput) (*redirect, error) {
	if !c.Gate.Provider.OffersLogin() {
		return nil, errNoOIDC
	}
	if in.Error != "" {
		return nil, problemf(http.StatusForbidden, "the provider refused the login: %.40q", in.Error)
	}
	kept, _ := url.ParseQuery(in.Attempt)
	attempt := access.Attempt{Secret: kept.Get("secret"), RedirectURL: c.origin() + callbackPath}
	if err := c.accept(c.Gate.Provider.FinishLogin(ctx, attempt, in.State, in.Code)); err != nil {
		return nil, err
	}
	c.setCookie(attemptCookie, "", -time.Second)
	return &redirect{http.StatusSeeOther, cmp.Or(ownPath.FindString(kept.Get("next")), "/")}, c.startSession(ctx, false)
}
