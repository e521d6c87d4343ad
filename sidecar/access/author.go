package access

import (
	"cmp"
	"context"
	"fmt"

	"example.com/akin/sidecar/store"
)

// A marking and its reports know their author by name alone, and callers' names need not differ: two users of
// the provider may share one, and a token's may be used again. So an author's name belongs for good to the first
// caller who signs with it. The next of that name signs as "NAME (2)", and so on.

// authors holds the identity of the caller to whom each name belongs.
func (g *Gate) authors() store.Notes { return g.store.Notes("authors") }

// identity is the same for as long as a caller is the same person or program.
func (c Caller) identity() string {
	if c.token == nil {
		return c.Via
	}
	return cmp.Or(c.token.FirstHash, c.token.Hash)
}

// Author returns the name under which a caller has signed markings, or would.
func (g *Gate) Author(ctx context.Context, c Caller) (string, error) {
	name, _, err := g.author(ctx, c)
	return name, err
}

func (g *Gate) author(ctx context.Context, c Caller) (name string, claimed bool, err error) {
	if c.Via == BuiltIn {
		return c.Name, true, nil
	}
	name = c.Name
	for n := 2; ; n++ {
		var owner string
		if claimed, err = g.authors().Get(ctx, name, &owner); err != nil {
			return "", false, err
		}
		if name != administrator && name != commandLine && (!claimed || owner == c.identity()) {
			return name, claimed, nil
		}
		name = fmt.Sprintf("%.56s (%d)", c.Name, n) // within the length of an observer's name
	}
}

// ClaimAuthor is [Gate.Author] for a caller who is about to sign, after which the name is nobody else's.
func (g *Gate) ClaimAuthor(ctx context.Context, c Caller) (string, error) {
	ctx, unlock, err := g.store.Lock(ctx, "authors")
	if err != nil {
		return "", err
	}
	defer unlock()
	name, claimed, err := g.author(ctx, c)
	if err != nil || claimed {
		return name, err
	}
	return name, g.authors().Put(ctx, map[string]any{name: c.identity()})
}
