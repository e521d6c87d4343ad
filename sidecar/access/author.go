package access

import (
	"cmp"
	"context"
	"fmt"

	"example.com/akin/sidecar/store"
)

// A marking and its reports know their author by name alone, but two callers may have the same name: two users of the
// OIDC provider may share one, and a revoked token's name may be used again. So an author's name belongs permanently
// to the first caller who signs with it. The next caller of that name signs as "NAME (2)", and so on.

// authorOwners returns the notes that map each author's name to the identity of the caller who owns it.
func (g *Gate) authorOwners() store.Notes { return g.store.Notes("authors") }

// identity returns a string that stays the same for as long as a caller is the same person or program.
func (c Caller) identity() string {
	if c.token == nil {
		return c.Via
	}
	return cmp.Or(c.token.FirstHash, c.token.Hash)
}

// Author returns the name under which a caller has signed markings, or would sign them.
func (g *Gate) Author(ctx context.Context, c Caller) (string, error) {
	name, _, err := g.findAuthorName(ctx, c)
	return name, err
}

// ClaimAuthor is [Gate.Author] for a caller who is about to sign. After it, nobody else can get the name.
func (g *Gate) ClaimAuthor(ctx context.Context, c Caller) (string, error) {
	ctx, unlock, err := g.store.Locks().Lock(ctx, "authors")
	if err != nil {
		return "", err
	}
	defer unlock()
	name, claimed, err := g.findAuthorName(ctx, c)
	if err != nil || claimed {
		return name, err
	}
	return name, g.authorOwners().Put(ctx, map[string]any{name: c.identity()})
}

// findAuthorName returns the first name that the caller owns or could claim, and tells whether it is claimed already.
func (g *Gate) findAuthorName(ctx context.Context, c Caller) (name string, claimed bool, err error) {
	if c.Via == BuiltIn {
		return c.Name, true, nil
	}
	name = c.Name
	for n := 2; ; n++ {
		var owner string
		claimed, err = g.authorOwners().Get(ctx, name, &owner)
		if err != nil {
			return "", false, err
		}
		reserved := name == administrator || name == commandLine
		ownedByAnother := claimed && owner != c.identity()
		if !reserved && !ownedByAnother {
			return name, claimed, nil
		}
		// The caller's name is cut short, so that it stays within maxNameLength with the number.
		name = fmt.Sprintf("%.56s (%d)", c.Name, n)
	}
}
