package api

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"example.com/akin/sidecar/access"
)

const (
	oidcPath     = Prefix + "/login/oidc"
	callbackPath = oidcPath + "/callback"
)

// attemptLifetime is how long a user may take to log in at the provider.
const attemptLifetime = 10 * time.Minute

// localPath matches a path in Akin. It rules out //host and /\host, which a browser takes for another host.
var localPath = regexp.MustCompile(`^/([A-Za-z0-9#?][!-\[\]-~]*)?$`)

var errNoOIDC = problemf(http.StatusNotFound, "http.oidc.client_id is not configured")

func (s *server) oidcRoutes() {
	handleRaw(s, (*call).beginOIDCLogin, operation{
		id:      "begin-oidc-login",
		route:   "GET " + oidcPath,
		summary: "Send a browser to the OIDC provider",
	})
	handleRaw(s, (*call).finishOIDCLogin, operation{
		id:      "finish-oidc-login",
		route:   "GET " + callbackPath,
		summary: "Take a browser back from the OIDC provider",
		// Providers add parameters of their own.
		anyQuery: true,
	})
}

type redirect struct {
	Status   int
	Location string `header:"Location"`
}

type beginOIDCInput struct {
	Next string `query:"next" default:"/" maxLength:"1024" doc:"The path in Akin, with any fragment, to come back to"`

	LastLogin string `cookie:"akin_last_login"`
}

func (c *call) beginOIDCLogin(ctx context.Context, in *beginOIDCInput) (*redirect, error) {
	if !c.Gate.Provider.OffersLogin() {
		return nil, errNoOIDC
	}
	if !localPath.MatchString(in.Next) {
		return nil, problemf(http.StatusBadRequest, "next must be a path in Akin")
	}
	// The provider still knows a user who has logged out of Akin, and would let the next person in under their name.
	mustAskAgain, err := c.Gate.HasLoggedOut(ctx, in.LastLogin)
	if err != nil {
		return nil, err
	}
	attempt := access.NewAttempt(c.publicURL() + callbackPath)
	location, err := c.Gate.Provider.LoginURL(ctx, attempt, mustAskAgain)
	if err != nil {
		// An outage of the provider is answered as it is when a token is checked.
		return nil, c.setCaller(access.Caller{}, err)
	}
	kept := url.Values{"secret": {attempt.Secret}, "next": {in.Next}}
	c.setCookie(attemptCookie, kept.Encode(), attemptLifetime)
	return &redirect{Status: http.StatusSeeOther, Location: location}, nil
}

type finishOIDCInput struct {
	Attempt string `cookie:"akin_attempt"`
	State   string `query:"state"`
	Code    string `query:"code"`
	Error   string `query:"error"`
}

func (c *call) finishOIDCLogin(ctx context.Context, in *finishOIDCInput) (*redirect, error) {
	if !c.Gate.Provider.OffersLogin() {
		return nil, errNoOIDC
	}
	if in.Error != "" {
		return nil, problemf(http.StatusForbidden, "the provider refused the login: %.40q", in.Error)
	}

	// A malformed cookie gives no secret, and so the login fails.
	kept, _ := url.ParseQuery(in.Attempt)
	attempt := access.Attempt{Secret: kept.Get("secret"), RedirectURL: c.publicURL() + callbackPath}
	if err := c.setCaller(c.Gate.Provider.FinishLogin(ctx, attempt, in.State, in.Code)); err != nil {
		return nil, err
	}
	c.deleteCookie(attemptCookie)
	if err := c.startSession(ctx, sessionCookie); err != nil {
		return nil, err
	}
	c.setCookie(lastLoginCookie, c.LoginID(), access.LogoutMemory)

	next := kept.Get("next")
	if !localPath.MatchString(next) {
		next = "/"
	}
	return &redirect{Status: http.StatusSeeOther, Location: next}, nil
}
