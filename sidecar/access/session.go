package access

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"example.com/akin/sidecar/store"
)

// linkLifetime is long enough to copy a link from a terminal to a browser.
const linkLifetime = 10 * time.Minute

// A purpose is hashed with a secret, so that a link does not pass as a session.
const (
	asSession = "session"
	asLink    = "link"
)

// login is a stored session or link.
type login struct {
	Caller Caller `json:"caller"`
	// Seal ties the login to the token that the caller had, and not to a later one of that name.
	// It is keyed with the login's secret, so the database gives nothing away about AKIN_TOKEN.
	Seal string `json:"seal,omitempty"`
}

func (g *Gate) addLogin(ctx context.Context, purpose string, c Caller, expires time.Time) (secret string, err error) {
	secret, l := rand.Text(), login{Caller: c}
	if c.token != nil {
		l.Seal = hash(secret, c.token.Hash)
	}
	return secret, g.store.AddLogin(ctx, hash(purpose, secret), l, expires)
}

func (g *Gate) resume(ctx context.Context, purpose, secret string) (Caller, error) {
	l, err := store.Login[login](ctx, g.store, hash(purpose, secret))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return Caller{}, ErrUnknownToken
	case err != nil:
		return Caller{}, err
	case l.Seal == "" && g.Provider == nil:
		return Caller{}, ErrUnknownToken
	case l.Seal == "":
		return l.Caller, nil
	}
	c, err := g.holder(ctx, store.TokenSelection{Name: l.Caller.Name})
	if err == nil && l.Seal != hash(secret, c.token.Hash) {
		return Caller{}, ErrUnknownToken
	}
	c.Expires = l.Caller.Expires
	return c, err
}

// StartSession returns the secret of a new session. It brings the caller's expiry forward to the session's.
func (g *Gate) StartSession(ctx context.Context, c *Caller) (secret string, err error) {
	c.Expires = earlier(c.Expires, time.Now().UTC().Add(g.sessionLifetime))
	return g.addLogin(ctx, asSession, *c, c.Expires)
}

// Session returns whose session it is, or [ErrUnknownToken].
func (g *Gate) Session(ctx context.Context, secret string) (Caller, error) {
	return g.resume(ctx, asSession, secret)
}

// EndSession ends a session that [Gate.Session] has accepted.
func (g *Gate) EndSession(ctx context.Context, secret string) error {
	return g.store.DeleteLogin(ctx, hash(asSession, secret))
}

// NewLink returns the code of a link that logs in once as the caller, and when it ends.
// The command line's link is the administrator's, whose session outlasts a restart.
func (g *Gate) NewLink(ctx context.Context, c Caller) (code string, expires time.Time, err error) {
	if c.Via == BuiltIn {
		c.token = g.builtIn[len(g.builtIn)-1]
		c.Name = c.token.Name
	}
	expires = earlier(c.Expires, time.Now().UTC().Add(linkLifetime))
	code, err = g.addLogin(ctx, asLink, c, expires)
	return code, expires, err
}

// UseLink returns whose link it is, and ends it.
func (g *Gate) UseLink(ctx context.Context, code string) (Caller, error) {
	c, err := g.resume(ctx, asLink, code)
	if err == nil {
		err = g.store.DeleteLogin(ctx, hash(asLink, code))
	}
	if errors.Is(err, store.ErrNotFound) {
		return Caller{}, ErrUnknownToken
	}
	return c, err
}
