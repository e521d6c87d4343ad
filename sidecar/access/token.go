package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/akin/sidecar/store"
)

// ErrWider refuses a token that would allow more than its maker's own.
var ErrWider = errors.New("a token cannot have a role, an archive, a grant or a life that its maker lacks")

// Token is a named token without its secret. It is stored as JSON.
type Token struct {
	Name string `json:"name"`
	Rights
	Hash string `json:"hash"`
	// FirstHash is set once the token has been renewed, and tells that it is still the same.
	FirstHash string    `json:"first_hash,omitempty"`
	CreatedBy string    `json:"created_by"`
	Created   time.Time `json:"created"`
	Expires   time.Time `json:"expires,omitzero"`

	builtIn, short bool
}

// Expired tells that the token's time is over.
func (t *Token) Expired() bool { return !t.Expires.IsZero() && !time.Now().Before(t.Expires) }

func (t *Token) caller() Caller {
	c := Caller{Name: t.Name, Via: NamedToken, Rights: t.Rights, Expires: t.Expires, token: t}
	if t.builtIn {
		c.Via = BuiltIn
	}
	return c
}

// CheckName returns why a token cannot have a name, or nil. A name is that of an observer in reports, and part of a path in the API.
func CheckName(name string) error {
	valid := name != "" && utf8.RuneCountInString(name) <= 64 && !strings.EqualFold(name, administrator)
	for at, r := range name {
		valid = valid && (unicode.In(r, unicode.Letter, unicode.Number) || (at > 0 && strings.ContainsRune("._@-", r)))
	}
	if !valid {
		return fmt.Errorf("a name has up to 64 letters, digits and . _ @ -, starts with a letter or digit, and is not %q", administrator)
	}
	return nil
}

// CreateToken completes and stores a token, and returns its secret, which cannot be had again.
func (g *Gate) CreateToken(ctx context.Context, by Caller, t *Token) (secret string, err error) {
	if err := CheckName(t.Name); err != nil {
		return "", err
	}
	if secret, err = t.issue(by); err != nil {
		return "", err
	}
	return secret, g.store.AddToken(ctx, t.Name, t.Hash, t)
}

// RenewToken gives a [Gate.Token] a new secret, and stores it with its Expires. The old secret and its sessions end.
func (g *Gate) RenewToken(ctx context.Context, by Caller, t *Token) (secret string, err error) {
	old := t.Hash
	if secret, err = t.issue(by); err != nil {
		return "", err
	}
	t.FirstHash = cmp.Or(t.FirstHash, old)
	return secret, g.store.ReplaceToken(ctx, old, t.Hash, t)
}

// issue makes the token's secret, unless it would allow more than the caller's own.
func (t *Token) issue(by Caller) (secret string, err error) {
	outlives := by.token != nil && !earlier(t.Expires, by.token.Expires).Equal(t.Expires)
	if outlives || !by.Covers(t.Rights) {
		return "", ErrWider
	}
	secret = "akin_" + rand.Text() // the prefix lets a scanner find one that has leaked
	t.Hash, t.CreatedBy, t.Created = hash(secret), by.Name, time.Now().UTC()
	return secret, nil
}

// earlier takes the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// Tokens returns the named tokens that allow no more than a caller's own rights.
func (g *Gate) Tokens(ctx context.Context, by Caller) ([]*Token, error) {
	found, err := store.Tokens[Token](ctx, g.store, store.TokenSelection{})
	return slices.DeleteFunc(found, func(t *Token) bool { return !by.Covers(t.Rights) }), err
}

// Token returns one of a caller's [Gate.Tokens].
func (g *Gate) Token(ctx context.Context, by Caller, name string) (*Token, error) {
	tokens, err := g.Tokens(ctx, by)
	if err != nil {
		return nil, err
	}
	n := slices.IndexFunc(tokens, func(t *Token) bool { return t.Name == name })
	if n < 0 {
		return nil, fmt.Errorf("the token %q: %w", name, store.ErrNotFound)
	}
	return tokens[n], nil
}

// RevokeToken ends one of a caller's [Gate.Tokens], with its sessions and links.
func (g *Gate) RevokeToken(ctx context.Context, by Caller, name string) (*Token, error) {
	t, err := g.Token(ctx, by, name)
	if err != nil {
		return nil, err
	}
	return t, g.store.DeleteToken(ctx, t.Hash)
}
