package access

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// linkLifetime is long enough to copy a link from a terminal to a browser.
const linkLifetime = 10 * time.Minute

// These are the purposes of a login. One is hashed with its secret, so that a link does not pass as a session.
const (
	asSession = "session"
	asLink    = "link"
)

// login is a stored session or link.
type login struct {
	Caller Caller `json:"caller"`
	// Seal ties the login to the token that the caller had, and not to a later one of that name.
	// It is keyed with the login's secret, so the database gives nothing away about AKIN_TOKEN.
	// It is empty for a user of the OIDC provider.
	Seal string `json:"seal,omitempty"`
}

// addLogin stores a new session or link, and returns its secret.
func (g *Gate) addLogin(ctx context.Context, purpose string, c Caller, expires time.Time) (secret string, err error) {
	secret = rand.Text()
	stored := login{Caller: c}
	if c.token != nil {
		stored.Seal = hash(secret, c.token.Hash)
	}
	return secret, g.store.AddLogin(ctx, hash(purpose, secret), stored, expires)
}

// loginHolder returns the caller who has the secret of a session or link.
func (g *Gate) loginHolder(ctx context.Context, purpose, secret string) (Caller, error) {
	stored, err := store.Login[login](ctx, g.store, hash(purpose, secret))
	if errors.Is(err, record.ErrNotFound) {
		return Caller{}, ErrUnknownToken
	}
	if err != nil {
		return Caller{}, err
	}

	// The login of an OIDC user is valid only while a provider is configured.
	if stored.Seal == "" {
		if g.Provider == nil {
			return Caller{}, ErrUnknownToken
		}
		return stored.Caller, nil
	}

	// Any other login is valid only while the token that began it is.
	c, err := g.tokenHolder(ctx, store.TokenSelection{Name: stored.Caller.Name})
	if err == nil && stored.Seal != hash(secret, c.token.Hash) {
		return Caller{}, ErrUnknownToken
	}
	c.Expires = stored.Caller.Expires
	return c, err
}

// StartSession returns the secret of a new session. It brings the caller's expiry forward to the session's.
func (g *Gate) StartSession(ctx context.Context, c *Caller) (secret string, err error) {
	c.Expires = earlierExpiry(c.Expires, time.Now().UTC().Add(g.sessionLifetime))
	return g.addLogin(ctx, asSession, *c, c.Expires)
}

// Session returns whose session it is, or [ErrUnknownToken].
func (g *Gate) Session(ctx context.Context, secret string) (Caller, error) {
	return g.loginHolder(ctx, asSession, secret)
}

// EndSession ends a session that [Gate.Session] has accepted.
func (g *Gate) EndSession(ctx context.Context, secret string) error {
	return g.store.DeleteLogin(ctx, hash(asSession, secret))
}

// NewLink returns the code of a link that logs in once as the caller, and when it ends.
// The command line gets a link of the administrator, because its own token, and so its session, would end at a restart.
func (g *Gate) NewLink(ctx context.Context, c Caller) (code string, expires time.Time, err error) {
	if c.Via == BuiltIn {
		c.token = g.builtIn[len(g.builtIn)-1]
		c.Name = c.token.Name
	}
	expires = earlierExpiry(c.Expires, time.Now().UTC().Add(linkLifetime))
	code, err = g.addLogin(ctx, asLink, c, expires)
	return code, expires, err
}

// UseLink returns whose link it is, and ends it.
func (g *Gate) UseLink(ctx context.Context, code string) (Caller, error) {
	c, err := g.loginHolder(ctx, asLink, code)
	if err == nil {
		err = g.store.DeleteLogin(ctx, hash(asLink, code))
	}
	// Another request has used the link meanwhile.
	if errors.Is(err, record.ErrNotFound) {
		return Caller{}, ErrUnknownToken
	}
	return c, err
}
