package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

// sameOrigin trusts no other origin, not even the allowed ones. Those have to send a bearer token.
var sameOrigin = http.NewCrossOriginProtection()

// authorize finds out who calls, and returns an error unless they may call the operation.
func (c *call) authorize(ctx context.Context, op operation) error {
	// The operations that are open to anyone include logging in and out, which set cookies whatever token is sent.
	_, hasToken := c.bearerToken()
	mayUseCookies := !hasToken || op.role == access.Anyone
	if mayUseCookies && sameOrigin.Check(c.web.Request()) != nil {
		return problemf(http.StatusForbidden, "a page of another origin cannot use the login; it must send a bearer token")
	}
	if op.role == access.Anyone {
		return nil
	}

	if err := c.identify(ctx); err != nil {
		return err
	}
	switch {
	case c.Role == access.Anyone:
		err := c.unauthorized("send a valid token as `Authorization: Bearer TOKEN`, or log in")
		return record.WithPlainText(err, "you are not logged in")
	case !c.limits.allowRequest(c.Caller):
		return c.tooManyRequests("more requests than http.requests_per_second allows")
	case c.Role < op.role:
		return problemf(http.StatusForbidden, "this needs the role %s", op.role)
	case op.grant != "" && !c.Has(op.grant):
		return missingGrant(op.grant)
	case op.wholeInstallation && c.Archives != nil:
		const detail = "this bears on the whole installation, and the token is confined to some archives"
		return problemf(http.StatusForbidden, detail)
	}
	return c.Gate.Admit(ctx, c.Caller)
}

// authorizeKind returns an error unless the caller may see a kind of image.
func (c *call) authorizeKind(kind record.Kind) error {
	if !c.SeesKind(kind) {
		return missingGrant(c.kinds[kind].grant)
	}
	return nil
}

func (c *call) bearerToken() (token string, sent bool) {
	scheme, token, _ := strings.Cut(c.web.Request().Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// identify sets the caller from the bearer token, or else from a session. With neither, it stays [access.Anyone].
func (c *call) identify(ctx context.Context) error {
	if token, sent := c.bearerToken(); sent {
		return c.setCaller(c.Gate.Identify(ctx, token))
	}
	for _, cookie := range c.sessionCookies() {
		caller, err := c.Gate.Session(ctx, cookie.Value)
		if !errors.Is(err, access.ErrUnknownToken) {
			c.Caller = caller
			return err
		}
	}
	return nil
}

// setCaller takes the result of a check of credentials. It sets the caller, or returns the problem to answer with.
//
// It counts the wrong credentials of each address. An address that has tried too many can still use right ones, so
// that one faulty client does not lock out all who share its proxy. The exception is a token that is short enough
// to guess, since accepting that would let the guessing go on.
func (c *call) setCaller(caller access.Caller, err error) error {
	address := addressBlock(c.web.RealIP())
	wrong := errors.Is(err, access.ErrUnknownToken) || errors.Is(err, access.ErrNoRule)
	tooManyWrong := wrong && !c.limits.wrongCredentials.Spend(address)
	mayBeGuessed := caller.Guessable() && c.limits.wrongCredentials.Spent(address)

	switch {
	case tooManyWrong || mayBeGuessed:
		return c.tooManyRequests("too many wrong credentials from this address")
	case errors.Is(err, access.ErrNoRule):
		c.auditAs(caller)
		const plain = "your account has no access to Akin; an administrator can give it"
		return record.WithPlainText(problemf(http.StatusForbidden, "%v", err), plain)
	case wrong:
		c.alwaysAudit = true
		c.Log.Warn("credentials were refused", "address", c.web.RealIP(), "error", err)
		return c.unauthorized(access.ErrUnknownToken.Error())
	case errors.Is(err, access.ErrProviderDown):
		// The same limit keeps one address from flooding the log.
		if c.limits.wrongCredentials.Spend(address) {
			c.Log.Warn("a user of the OIDC provider cannot be checked", "error", err)
		}
		return problemf(http.StatusServiceUnavailable, "%v; Akin's own tokens still work", access.ErrProviderDown)
	case err != nil:
		return err
	}
	c.Caller = caller
	return nil
}

func (c *call) unauthorized(detail string) error {
	c.web.Response().Header().Set("WWW-Authenticate", `Bearer realm="akin"`)
	return problemf(http.StatusUnauthorized, "%s", detail)
}

func (c *call) tooManyRequests(detail string) error {
	// Every rate limit allows at least one request a second.
	c.web.Response().Header().Set("Retry-After", "1")
	return problemf(http.StatusTooManyRequests, "%s", detail)
}

func missingGrant(grant access.Grant) error {
	plain := "your account has no access to " + strings.ReplaceAll(string(grant), "_", " ")
	return record.WithPlainText(problemf(http.StatusForbidden, "this needs the grant %s", grant), plain)
}
