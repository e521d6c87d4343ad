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
	"sync/atomic"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
	"example.com/akin/sidecar/store/ledger"
)

// ErrUnknownToken reports a token, session or link that does not exist or has expired.
var ErrUnknownToken = errors.New("the credentials are not known, or have ended")

// These are the names of the built-in callers.
const (
	administrator = "administrator"
	commandLine   = "command line"
)

// minSafeTokenLength is the length below which a token that a person chose counts as guessable.
const minSafeTokenLength = 24

// Gate checks credentials. It caches none of the stored ones, so a revocation takes effect at once on every node.
type Gate struct {
	// Local is the token of the command line on this machine. It lasts as long as the process.
	Local string
	// Provider is nil unless OIDC is configured.
	Provider *Provider

	store           *store.Store
	ledger          ledger.File
	sessionLifetime time.Duration
	// unlocked is set once no restore awaits confirmation. No restore happens while a gate is open, so it stays set.
	unlocked atomic.Bool
	// builtIn has the command line's token, and then the administrator's once that has been admitted.
	builtIn []*Token
}

// NewGate returns a gate that does not know the administrator yet. It makes no connection.
func NewGate(db *store.Store, revocations ledger.File, cfg *config.HTTP) (g *Gate, err error) {
	g = &Gate{Local: rand.Text(), store: db, ledger: revocations, sessionLifetime: cfg.SessionLifetime.Duration}
	g.addBuiltIn(commandLine, g.Local)
	if cfg.OIDC != nil {
		g.Provider, err = newProvider(cfg.OIDC)
	}
	return g, err
}

func (g *Gate) addBuiltIn(name, secret string) {
	g.builtIn = append(g.builtIn, &Token{
		Name:      name,
		Rights:    fullRights,
		Hash:      hash(secret),
		builtIn:   true,
		guessable: len(secret) < minSafeTokenLength,
	})
}

// hash returns what is stored in place of a secret. The time that a look-up by hash takes reveals nothing of the secret.
// Secrets that Akin makes have 128 random bits, so they need neither salt nor stretching.
func hash(parts ...string) string {
	joined := strings.Join(parts, "\x00")
	return fmt.Sprintf("%x", sha256.Sum256([]byte(joined)))
}

// AdmitAdministrator accepts the token in AKIN_TOKEN, or else the one in a file, which it makes at the first start.
// It returns the token, and where it is kept. Call it before the gate is in use.
func (g *Gate) AdmitAdministrator(path string) (token, where string, err error) {
	token, where, err = AdministratorToken(path)
	if err != nil {
		return "", "", err
	}
	if token == "" {
		token = rand.Text()
		if err := blob.WriteFile(path, []byte(token+"\n"), 0o600); err != nil {
			return "", "", fmt.Errorf("the administrator's token: %w", err)
		}
	}
	g.addBuiltIn(administrator, token)
	return token, where, nil
}

// AdministratorToken returns the token in AKIN_TOKEN, or else the one in a file, and where it is kept.
// The token is "" if the file is missing or empty.
func AdministratorToken(path string) (token, where string, err error) {
	const variable = "AKIN_TOKEN"
	token = strings.TrimSpace(os.Getenv(variable))
	if token != "" {
		return token, variable, nil
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("the administrator's token: %w", err)
	}
	return strings.TrimSpace(string(content)), path, nil
}

// Identify returns whose bearer token it is. It refuses a token with [ErrUnknownToken] or [ErrNoRule].
func (g *Gate) Identify(ctx context.Context, secret string) (Caller, error) {
	caller, err := g.tokenHolder(ctx, store.TokenSelection{Hash: hash(secret)})
	if errors.Is(err, ErrUnknownToken) && g.Provider != nil && looksLikeJWT(secret) {
		return g.Provider.identify(ctx, secret)
	}
	return caller, err
}

// looksLikeJWT tells whether a token has the three parts of a signed JWT (RFC 7515, section 7.1).
func looksLikeJWT(token string) bool { return strings.Count(token, ".") == 2 }

// tokenHolder returns the caller who has one of Akin's own tokens.
func (g *Gate) tokenHolder(ctx context.Context, selection store.TokenSelection) (Caller, error) {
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
