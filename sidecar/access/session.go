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

// LogoutMemory is how long Akin remembers that a user of the OIDC provider has logged out.
// It is meant to outlast the provider's own session in that browser.
const LogoutMemory = 90 * 24 * time.Hour

// These are the purposes of a login. One is hashed with its secret, so that a link does not pass as a session.
const (
	asSession = "session"
	asLink    = "link"
	asLogout  = "logout"
)

// login is a stored session or link.
type login struct {
	Caller Caller `json:"caller"`
	// Seal ties the login to the token that the caller had, and not to a later one of that name.
	// It is keyed with the login's secret, so the database gives nothing away about AKIN_TOKEN.
	// It is empty for a user of the OIDC provider.
	Seal string `json:"seal,omitempty"`
	// FirstSession is set if a session made this link, or the link that began this session, as the login window of a
	// viewer's panel does. It is the key of the first session in that chain, with which all the others end.
	FirstSession string `json:"first_session,omitempty"`
}

// logoutNote is stored for a login that its user has ended. It says nothing of the user, and lets nobody in.
type logoutNote struct{}

// addLogin stores a new session or link, and returns its secret.
func (g *Gate) addLogin(ctx context.Context, purpose string, c Caller, expires time.Time) (secret string, err error) {
	secret = rand.Text()
	stored := login{Caller: c, FirstSession: c.firstSession}
	if c.token != nil {
		stored.Seal = hash(secret, c.token.Hash)
	}
	return secret, g.store.AddLogin(ctx, hash(purpose, secret), stored, expires)
}

// loginHolder returns the caller who has the secret of a session or link.
func (g *Gate) loginHolder(ctx context.Context, purpose, secret string) (Caller, error) {
	stored, err := g.findLogin(ctx, hash(purpose, secret))
	if err != nil {
		return Caller{}, err
	}
	if stored.FirstSession != "" {
		if _, err := g.findLogin(ctx, stored.FirstSession); err != nil {
			return Caller{}, err
		}
	}
	c, err := g.callerOf(ctx, stored, secret)
	c.firstSession = stored.FirstSession
	return c, err
}

// findLogin returns what is stored under a key, or [ErrUnknownToken].
func (g *Gate) findLogin(ctx context.Context, key string) (*login, error) {
	stored, err := store.Login[login](ctx, g.store, key)
	if errors.Is(err, record.ErrNotFound) {
		return nil, ErrUnknownToken
	}
	return stored, err
}

// callerOf returns the caller of a stored login, if the credentials that began it still hold.
func (g *Gate) callerOf(ctx context.Context, stored *login, secret string) (Caller, error) {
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
	secret, err = g.addLogin(ctx, asSession, *c, c.Expires)
	c.joinSession(secret)
	return secret, err
}

// Session returns whose session it is, or [ErrUnknownToken].
func (g *Gate) Session(ctx context.Context, secret string) (Caller, error) {
	c, err := g.loginHolder(ctx, asSession, secret)
	c.joinSession(secret)
	return c, err
}

// joinSession makes a session the first of the caller's login, unless an earlier one has led to it.
func (c *Caller) joinSession(secret string) {
	if c.firstSession == "" {
		c.firstSession = hash(asSession, secret)
	}
}

// LoginID returns a name that all the sessions and links of one login share. It is no credential.
func (c Caller) LoginID() string { return c.firstSession }

// LogOut ends the login of a caller whom [Gate.Session] has returned, with all its sessions and links.
func (g *Gate) LogOut(ctx context.Context, c Caller) error {
	err := g.store.DeleteLogin(ctx, c.firstSession)
	if errors.Is(err, record.ErrNotFound) {
		// Another request has logged out meanwhile.
		return nil
	}
	isProvidersUser := c.token == nil
	if err != nil || !isProvidersUser {
		return err
	}
	return g.store.AddLogin(ctx, hash(asLogout, c.LoginID()), logoutNote{}, time.Now().Add(LogoutMemory))
}

// HasLoggedOut tells whether a login at the OIDC provider was ended by [Gate.LogOut], and did not just expire.
func (g *Gate) HasLoggedOut(ctx context.Context, loginID string) (bool, error) {
	_, err := store.Login[logoutNote](ctx, g.store, hash(asLogout, loginID))
	if errors.Is(err, record.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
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
