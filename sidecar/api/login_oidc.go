package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/web"
)

const (
	oidcPath     = Prefix + "/login/oidc"
	callbackPath = oidcPath + "/callback"
)

// These are the IDs of the two operations.
const (
	beginOIDCLoginID  = "begin-oidc-login"
	finishOIDCLoginID = "finish-oidc-login"
)

// attemptLifetime is how long a user may take to log in at the provider.
const attemptLifetime = 10 * time.Minute

// localPath matches a path in Akin. It rules out //host and /\host, which a browser takes for another host.
var localPath = regexp.MustCompile(`^/([A-Za-z0-9#?][!-\[\]-~]*)?$`)

var errNoOIDC = problemf(http.StatusNotFound, "http.oidc.client_id is not configured")

func (s *server) oidcRoutes() {
	handleRaw(s, (*call).beginOIDCLogin, operation{
		id:      beginOIDCLoginID,
		route:   "GET " + oidcPath,
		summary: "Send a browser to the OIDC provider",
	})
	handleRaw(s, (*call).finishOIDCLogin, operation{
		id:      finishOIDCLoginID,
		route:   "GET " + callbackPath,
		summary: "Take a browser back from the OIDC provider",
		// Providers add parameters of their own.
		anyQuery: true,
	})
}

// redirectOrRefuse answers a step of a login. It sends the browser on to a location, unless the step has failed.
// A person then gets a page that says why and leads to the path back, and a program gets the usual problem.
func (c *call) redirectOrRefuse(
	ctx context.Context, operationID, location, back string, failure error,
) (*huma.StreamResponse, error) {
	if failure == nil {
		redirect := func(answer huma.Context) {
			answer.SetHeader("Location", location)
			answer.SetStatus(http.StatusSeeOther)
		}
		return &huma.StreamResponse{Body: redirect}, nil
	}
	if !strings.Contains(c.web.Request().Header.Get("Accept"), "text/html") {
		return nil, failure
	}
	problem := c.problem(ctx, operationID, failure)
	page := web.LoginRefusal{Status: problem.Status, Reason: refusalReason(problem), Detail: problem.Detail, Back: back}
	return &huma.StreamResponse{Body: func(huma.Context) { page.Write(c.web.Response()) }}, nil
}

// refusalReason returns why a login at the provider has failed, in words for its user.
func refusalReason(problem *Problem) string {
	switch problem.Status {
	case http.StatusUnauthorized:
		return "Akin could not confirm the login, which may have taken too long; try again"
	case http.StatusServiceUnavailable:
		return "your hospital's login service does not answer; try again later, or log in with a token"
	}
	return cmp.Or(problem.Plain, problem.Detail)
}

// localPathOrRoot returns a path if it is one in Akin, and otherwise that of the page.
func localPathOrRoot(path string) string {
	if !localPath.MatchString(path) {
		return "/"
	}
	return path
}

type beginOIDCInput struct {
	Next string `query:"next" default:"/" maxLength:"1024" doc:"The path in Akin, with any fragment, to come back to"`

	LastLogin string `cookie:"akin_last_login"`
}

func (c *call) beginOIDCLogin(ctx context.Context, in *beginOIDCInput) (*huma.StreamResponse, error) {
	location, err := c.beginAttempt(ctx, in)
	return c.redirectOrRefuse(ctx, beginOIDCLoginID, location, localPathOrRoot(in.Next), err)
}

// beginAttempt returns the address of the provider's login, and keeps the attempt in a cookie.
func (c *call) beginAttempt(ctx context.Context, in *beginOIDCInput) (string, error) {
	if !c.Gate.Provider.OffersLogin() {
		return "", errNoOIDC
	}
	if !localPath.MatchString(in.Next) {
		return "", problemf(http.StatusBadRequest, "next must be a path in Akin")
	}
	// The provider still knows a user who has logged out of Akin, and would let the next person in under their name.
	mustAskAgain, err := c.Gate.HasLoggedOut(ctx, in.LastLogin)
	if err != nil {
		return "", err
	}
	attempt := access.NewAttempt(c.publicURL() + callbackPath)
	location, err := c.Gate.Provider.LoginURL(ctx, attempt, mustAskAgain)
	if err != nil {
		// An outage of the provider is answered as it is when a token is checked.
		return "", c.setCaller(access.Caller{}, err)
	}
	kept := url.Values{"secret": {attempt.Secret}, "next": {in.Next}}
	c.setCookie(attemptCookie, kept.Encode(), attemptLifetime)
	return location, nil
}

type finishOIDCInput struct {
	Attempt string `cookie:"akin_attempt"`
	State   string `query:"state"`
	Code    string `query:"code"`
	Error   string `query:"error"`
}

func (c *call) finishOIDCLogin(ctx context.Context, in *finishOIDCInput) (*huma.StreamResponse, error) {
	// A malformed cookie gives no secret, and so the login fails.
	kept, _ := url.ParseQuery(in.Attempt)
	next := localPathOrRoot(kept.Get("next"))
	err := c.finishAttempt(ctx, in, kept.Get("secret"))
	return c.redirectOrRefuse(ctx, finishOIDCLoginID, next, next, err)
}

// finishAttempt starts a session for the user whom the provider has sent back.
func (c *call) finishAttempt(ctx context.Context, in *finishOIDCInput, secret string) error {
	if !c.Gate.Provider.OffersLogin() {
		return errNoOIDC
	}
	if in.Error != "" {
		problem := problemf(http.StatusForbidden, "the provider refused the login: %.40q", in.Error)
		return record.WithPlainText(problem, "the login was refused or cancelled at your hospital's login service")
	}

	attempt := access.Attempt{Secret: secret, RedirectURL: c.publicURL() + callbackPath}
	if err := c.setCaller(c.Gate.Provider.FinishLogin(ctx, attempt, in.State, in.Code)); err != nil {
		return err
	}
	c.deleteCookie(attemptCookie)
	if err := c.startSession(ctx, sessionCookie); err != nil {
		return err
	}
	c.setCookie(lastLoginCookie, c.LoginID(), access.LogoutMemory)
	return nil
}
