package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) loginRoutes() {
	const session = Prefix + "/session"
	handle(s, (*call).getSession, operation{
		id:      "get-session",
		route:   "GET " + session,
		summary: "Tell who is calling, and how one can log in",
	})
	handle(s, (*call).logIn, operation{
		id:      "log-in",
		route:   "POST " + session,
		summary: "Exchange a token, or the code of a login link, for a session cookie",
	})
	handle(s, (*call).logOut, operation{
		id:      "log-out",
		route:   "DELETE " + session,
		summary: "End the session, and those that login links have joined to it",
	})
	handle(s, (*call).createLoginLink, operation{
		id:      "create-login-link",
		route:   "POST " + Prefix + "/login/links",
		summary: "Make a link that logs a browser in as the caller, once and soon",
		role:    access.Reader,
	})
}

// Session is what a page needs to know before it shows anything.
type Session struct {
	Caller *Holder  `json:"caller,omitempty" doc:"Absent until someone has logged in"`
	Logins []string `json:"logins" doc:"The ways to log in: token, link, and perhaps oidc"`
	// AllowedOrigins lets the page check where a message to its frame comes from.
	AllowedOrigins []string `json:"allowed_origins,omitempty" doc:"The origins that may frame the page"`

	Drafts *DraftKeys `json:"drafts,omitempty" doc:"Absent until someone has logged in"`
}

func (c *call) presentSession() *Session {
	session := &Session{Logins: []string{"token", "link"}, AllowedOrigins: c.Config.HTTP.AllowedOrigins}
	if c.Gate.Provider.OffersLogin() {
		session.Logins = append(session.Logins, "oidc")
	}
	if c.Role != access.Anyone {
		session.Caller = new(presentHolder(c.Name, c.Rights, c.Expires))
		session.Drafts = &DraftKeys{Owner: c.Gate.DraftOwner(c.Caller), Key: c.Gate.DraftKey(c.Caller)}
	}
	return session
}

func (c *call) getSession(ctx context.Context, _ *noInput) (*Session, error) {
	if err := c.identify(ctx); err != nil {
		return nil, err
	}
	return c.presentSession(), nil
}

// Login has either a token or the code of a login link.
type Login struct {
	Token  string `json:"token,omitempty" maxLength:"16384"`
	Link   string `json:"link,omitempty" maxLength:"64" doc:"What follows #login= in a login link"`
	Framed bool   `json:"framed,omitempty" doc:"The page is in another site's frame, and needs a partitioned cookie"`
}

func (c *call) logIn(ctx context.Context, in *jsonBody[Login]) (*Session, error) {
	login := in.Body
	hasToken := login.Token != ""
	hasLink := login.Link != ""
	if hasToken == hasLink {
		return nil, problemf(http.StatusBadRequest, "send either token or link")
	}
	cookie := sessionCookie
	if login.Framed {
		if len(c.Config.HTTP.AllowedOrigins) == 0 {
			problem := problemf(http.StatusBadRequest, "http.allowed_origins lets no site frame the page")
			return nil, record.WithPlainText(problem, "Akin is not set up to be shown inside another page")
		}
		cookie = framedCookie
	}

	if err := c.setCaller(c.checkLogin(ctx, login)); err != nil {
		return nil, err
	}
	if err := c.startSession(ctx, cookie); err != nil {
		return nil, err
	}
	return c.presentSession(), nil
}

func (c *call) checkLogin(ctx context.Context, login Login) (access.Caller, error) {
	if login.Link != "" {
		return c.Gate.UseLink(ctx, login.Link)
	}
	return c.Gate.Identify(ctx, strings.TrimSpace(login.Token))
}

// startSession gives the caller a new session in the cookie of a name, in place of the browser's other logins.
func (c *call) startSession(ctx context.Context, cookie string) error {
	if !c.limits.allowRequest(c.Caller) {
		return c.tooManyRequests("more logins than http.requests_per_second allows")
	}
	if err := c.Gate.Admit(ctx, c.Caller); err != nil {
		return err
	}
	if _, err := c.endLogins(ctx, c.LoginID()); err != nil {
		return err
	}
	secret, err := c.Gate.StartSession(ctx, &c.Caller)
	if err != nil {
		return err
	}
	c.alwaysAudit = true
	c.setCookie(cookie, secret, untilBrowserCloses)
	return nil
}

// endLogins ends the logins whose cookies the request has, and returns whose the last one was.
// It leaves the login that has the ID keptID, which may be empty.
func (c *call) endLogins(ctx context.Context, keptID string) (owner access.Caller, err error) {
	for _, cookie := range c.sessionCookies() {
		// The session is looked up first, so that a made-up cookie cannot make the database write.
		caller, err := c.Gate.Session(ctx, cookie.Value)
		if err == nil && caller.LoginID() == keptID {
			continue
		}
		if err == nil {
			owner = caller
			err = c.Gate.LogOut(ctx, caller)
		}
		if err != nil && !errors.Is(err, access.ErrUnknownToken) {
			return owner, err
		}
		c.deleteCookie(cookie.Name)
	}
	return owner, nil
}

func (c *call) logOut(ctx context.Context, _ *noInput) (*Session, error) {
	owner, err := c.endLogins(ctx, "")
	c.auditAs(owner)
	if err != nil {
		return nil, err
	}
	return c.presentSession(), nil
}

// LoginLink logs a browser in, once.
type LoginLink struct {
	URL       string    `json:"url" doc:"The page's address, with the code in the fragment, which reaches no server or log"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (c *call) createLoginLink(ctx context.Context, _ *noInput) (LoginLink, error) {
	code, expires, err := c.Gate.NewLink(ctx, c.Caller)
	if err != nil {
		return LoginLink{}, err
	}
	return LoginLink{URL: c.publicURL() + "/#login=" + code, Code: code, ExpiresAt: expires}, nil
}
