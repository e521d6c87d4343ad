package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// ErrUnknownToken reports a token, session or link that opens nothing.
var ErrUnknownToken = errors.New("the credentials are not known, or have ended")

// The names of the built-in callers.
const (
	administrator = "administrator"
	commandLine   = "command line"
)

// Gate checks credentials. It keeps none of the stored ones in memory, so a revocation holds at once on every node.
type Gate struct {
	// Local is the token of the command line on this machine. It lasts as long as the process.
	Local string
	// Provider is nil unless OIDC is configured.
	Provider *Provider

	store           *store.Store
	sessionLifetime time.Duration
	builtIn         []*Token
}

// NewGate returns a gate that does not know the administrator yet. It makes no connection.
func NewGate(db *store.Store, cfg *config.HTTP) (g *Gate, err error) {
	g = &Gate{Local: rand.Text(), store: db, sessionLifetime: cfg.SessionLifetime.Duration}
	g.admit(commandLine, g.Local)
	if cfg.OIDC != nil {
		g.Provider, err = newProvider(cfg.OIDC)
	}
	return g, err
}

func (g *Gate) admit(name, secret string) {
	const safeLength = 24
	g.builtIn = append(g.builtIn, &Token{Name: name, Rights: everything, Hash: hash(secret), builtIn: true, short: len(secret) < safeLength})
}

// hash is what is kept of a secret. Looking one up by its hash takes a time that tells nothing.
// Secrets that Akin makes have 128 random bits, so they need neither salt nor stretching.
func hash(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// AdmitAdministrator accepts the token in AKIN_TOKEN, or else the one in a file,
// which it makes at the first start. It returns the token, and where it is kept.
// Call it before the gate is in use.
func (g *Gate) AdmitAdministrator(path string) (token, where string, err error) {
	token, where = strings.TrimSpace(os.Getenv("AKIN_TOKEN")), "AKIN_TOKEN"
	if token == "" {
		stored, err := os.ReadFile(path)
		if token, where = strings.TrimSpace(string(stored)), path; token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			token = rand.Text()
			err = blob.WriteFile(path, []byte(token+"\n"), 0o600)
		}
		if err != nil {
			return "", "", fmt.Errorf("the administrator's token: %w", err)
		}
	}
	g.admit(administrator, token)
	return token, where, nil
}

// Identify returns whose bearer token it is. A token that opens nothing is [ErrUnknownToken] or [ErrNoRule].
func (g *Gate) Identify(ctx context.Context, secret string) (Caller, error) {
	caller, err := g.holder(ctx, store.TokenSelection{Hash: hash(secret)})
	if errors.Is(err, ErrUnknownToken) && g.Provider != nil && strings.Count(secret, ".") == 2 {
		return g.Provider.identify(ctx, secret)
	}
	return caller, err
}

// holder returns the caller who has one of Akin's own tokens.
func (g *Gate) holder(ctx context.Context, selection store.TokenSelection) (Caller, error) {
	for _, t := range g.builtIn {
		if t.Hash == selection.Hash || t.Name == selection.Name {
			return t.caller(), nil
		}
	}
	found, err := store.Tokens[Token](ctx, g.store, selection)
	if err != nil {
		return Caller{}, err
	}
	if len(found) != 1 || found[0].Expired() {
		return Caller{}, ErrUnknownToken
	}
	return found[0].caller(), nil
}

// Guessable tells that the caller's token was chosen by a person, and is short.
func (c Caller) Guessable() bool { return c.token != nil && c.token.short }
