package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/store"
)

// sameOrigin trusts no other origin, not even the allowed ones: they have to send a bearer token.
var sameOrigin = http.NewCrossOriginProtection()

// admit stands before every operation: it finds out who calls, checks that they may, and keeps the audit log.
func (s *server) admit(op operation) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		c := &call{server: s, web: humaecho.Unwrap(ctx), noted: map[store.AuditImage]bool{}}
		defer c.endAudit(ctx.Context(), op)
		err := c.authorize(ctx.Context(), op)
		if err == nil {
			err = c.beginAudit(ctx.Context(), op)
		}
		if err != nil {
			p := c.problem(ctx.Context(), op.id, err)
			_ = huma.WriteErr(s.api, ctx, p.Status, p.Detail)
			return
		}
		next(huma.WithValue(ctx, callKey{}, c))
	}
}

func (c *call) authorize(ctx context.Context, op operation) error {
	if _, sent := c.bearer(); (!sent || op.role == access.Anyone) && sameOrigin.Check(c.web.Request()) != nil {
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
		return c.unauthorized("send a valid token as `Authorization: Bearer TOKEN`, or log in")
	case !c.limits.allowRequest(c.Caller):
		return c.tooMany("more requests than http.requests_per_second allows")
	case c.Role < op.role:
		return problemf(http.StatusForbidden, "this needs the role %s", op.role)
	case op.grant != "" && !c.Has(op.grant):
		return problemf(http.StatusForbidden, "this needs the grant %s", op.grant)
	case op.installation && c.Archives != nil:
		return problemf(http.StatusForbidden, "this bears on the whole installation, and the token is confined to some archives")
	}
	return nil
}

func (c *call) bearer() (token string, sent bool) {
	scheme, token, _ := strings.Cut(c.web.Request().Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// identify sets the caller from the bearer token, or else from a session. With neither, it stays [access.Anyone].
func (c *call) identify(ctx context.Context) error {
	if token, sent := c.bearer(); sent {
		return c.accept(c.Gate.Identify(ctx, token))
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

// accept takes the result of checking credentials, and counts the wrong ones of each address.
//
// An address that has tried too many can still use right ones, so that one faulty client does not lock out
// all who share its proxy. The exception is a token short enough to guess, where that would let the guessing go on.
func (c *call) accept(caller access.Caller, err error) error {
	address, wrong := network(c.web.RealIP()), errors.Is(err, access.ErrUnknownToken) || errors.Is(err, access.ErrNoRule)
	switch {
	case wrong && !c.limits.failures.Spend(address), caller.Guessable() && c.limits.failures.Spent(address):
		return c.tooMany("too many wrong credentials from this address")
	case errors.Is(err, access.ErrNoRule):
		c.Name, c.Via = caller.Name, caller.Via
		return problemf(http.StatusForbidden, "%v", err)
	case wrong:
		c.notable = true
		c.Log.Warn("credentials were refused", "address", c.web.RealIP(), "error", err)
		return c.unauthorized(access.ErrUnknownToken.Error())
	case errors.Is(err, access.ErrProviderDown):
		if c.limits.failures.Spend(address) {
			c.Log.Warn("a user of the OIDC provider cannot be checked", "error", err)
		}
		return problemf(http.StatusServiceUnavailable, "%v; Akin's own tokens still work", access.ErrProviderDown)
	case err == nil:
		c.Caller = caller
	}
	return err
}

func (c *call) unauthorized(detail string) error {
	c.web.Response().Header().Set("WWW-Authenticate", `Bearer realm="akin"`)
	return problemf(http.StatusUnauthorized, "%s", detail)
}

func (c *call) tooMany(detail string) error {
	c.web.Response().Header().Set("Retry-After", "1") // every bucket gains at least one a second
	return problemf(http.StatusTooManyRequests, "%s", detail)
}
