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

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/ledger"
)

var (
	// ErrWider refuses a token that would allow more than its maker's own.
	ErrWider = errors.New("a token cannot have a role, an archive, a grant or a life that its maker lacks")
	// ErrNameTaken refuses a new token with the name of one that exists.
	ErrNameTaken = store.ErrNameTaken
)

const (
	// maxNameLength is how many characters a DICOM person name may have (PS3.5, 6.2). Reports name a caller in one.
	maxNameLength = 64
	// secretPrefix starts the secret of every named token, so that a scanner can find one that has leaked.
	secretPrefix = "akin_"
)

// Token is a named token without its secret. It is stored as JSON.
type Token struct {
	Name string `json:"name"`
	Rights
	Hash string `json:"hash"`
	// FirstHash is the hash that a renewed token had at first. It shows that the holder is still the same.
	FirstHash string    `json:"first_hash,omitempty"`
	CreatedBy string    `json:"created_by"`
	Created   time.Time `json:"created"`
	Expires   time.Time `json:"expires,omitzero"`

	builtIn   bool
	guessable bool
}

// Expired tells that the token's time is over.
func (t *Token) Expired() bool { return !t.Expires.IsZero() && !time.Now().Before(t.Expires) }

// firstHash returns the hash of the token's first secret, which identifies it through all renewals.
func (t *Token) firstHash() string { return cmp.Or(t.FirstHash, t.Hash) }

func (t *Token) caller() Caller {
	c := Caller{Name: t.Name, Via: NamedToken, Rights: t.Rights, Expires: t.Expires, token: t}
	if t.builtIn {
		c.Via = BuiltIn
	}
	return c
}

// CheckName returns why a token cannot have a name, or nil.
// A token's name is that of an observer in reports, and part of a path in the API.
func CheckName(name string) error {
	if !validName(name) {
		const rule = "a name has up to %d letters, digits and . _ @ -, starts with a letter or digit, and is not %q"
		return fmt.Errorf(rule, maxNameLength, administrator)
	}
	return nil
}

func validName(name string) bool {
	if name == "" || utf8.RuneCountInString(name) > maxNameLength || strings.EqualFold(name, administrator) {
		return false
	}
	for at, r := range name {
		alphanumeric := unicode.In(r, unicode.Letter, unicode.Number)
		allowedPunctuation := at > 0 && strings.ContainsRune("._@-", r)
		if !alphanumeric && !allowedPunctuation {
			return false
		}
	}
	return true
}

// CreateToken completes and stores a token, and returns its secret, which cannot be had again.
// It refuses with [ErrWider], [ErrNameTaken], or the error of [CheckName].
func (g *Gate) CreateToken(ctx context.Context, by Caller, t *Token) (secret string, err error) {
	if err := CheckName(t.Name); err != nil {
		return "", err
	}
	secret, err = t.issue(by)
	if err != nil {
		return "", err
	}
	return secret, g.store.AddToken(ctx, t.Name, t.Hash, t)
}

// RenewToken gives a [Gate.Token] a new secret, and stores it with its Expires. The old secret and its sessions end.
func (g *Gate) RenewToken(ctx context.Context, by Caller, t *Token) (secret string, err error) {
	oldHash := t.Hash
	secret, err = t.issue(by)
	if err != nil {
		return "", err
	}
	t.FirstHash = cmp.Or(t.FirstHash, oldHash)
	if err := g.ledger.Append(ledger.Entry{Kind: ledger.ReplacedSecret, Value: g.store.KeyedHash(oldHash)}); err != nil {
		return "", err
	}
	return secret, g.store.ReplaceToken(ctx, oldHash, t.Hash, t)
}

// issue makes the token's secret, unless the token would allow more than the caller's own, or outlive it.
func (t *Token) issue(by Caller) (secret string, err error) {
	outlivesMaker := by.token != nil && expiresBefore(by.token.Expires, t.Expires)
	if outlivesMaker || !by.Covers(t.Rights) {
		return "", ErrWider
	}
	secret = secretPrefix + rand.Text()
	t.Hash = hash(secret)
	t.CreatedBy = by.Name
	t.Created = time.Now().UTC()
	return secret, nil
}

// expiresBefore tells whether one expiry comes before another. The zero time stands for never.
func expiresBefore(a, b time.Time) bool {
	return !a.IsZero() && (b.IsZero() || a.Before(b))
}

// earlierExpiry returns the one of two expiries that comes first.
func earlierExpiry(a, b time.Time) time.Time {
	if expiresBefore(b, a) {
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
		return nil, fmt.Errorf("the token %q: %w", name, record.ErrNotFound)
	}
	return tokens[n], nil
}

// RevokeToken ends one of a caller's [Gate.Tokens], with its sessions and links.
func (g *Gate) RevokeToken(ctx context.Context, by Caller, name string) (*Token, error) {
	t, err := g.Token(ctx, by, name)
	if err != nil {
		return nil, err
	}
	revocation := ledger.Entry{Kind: ledger.RevokedToken, Value: g.store.KeyedHash(t.firstHash())}
	if err := g.ledger.Append(revocation); err != nil {
		return nil, err
	}
	return t, g.store.DeleteToken(ctx, t.Hash)
}
