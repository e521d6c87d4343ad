package api

import (
	"context"
	"net/http"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/config"
)

func (s *server) tokenRoutes() {
	const tokens = Prefix + "/tokens"
	handle(s, operation{id: "list-tokens", route: "GET " + tokens, role: access.Admin,
		summary: "List the named tokens that allow no more than the caller's own"}, (*call).listTokens)
	handle(s, operation{id: "create-token", route: "POST " + tokens, role: access.Admin,
		summary: "Make a named token that allows no more than the caller's own"}, (*call).createToken)
	handle(s, operation{id: "renew-token", route: "POST " + tokens + "/{token_name}/renewal", role: access.Admin,
		summary: "Give a token a new secret in place of its old one; its holder's markings stay theirs"}, (*call).renewToken)
	handle(s, operation{id: "revoke-token", route: "DELETE " + tokens + "/{token_name}", role: access.Admin,
		summary: "End a token at once, with its sessions"}, (*call).revokeToken)
}

// Holder is a person or program, with what they may see and do.
type Holder struct {
	Name      string    `json:"name"`
	Role      string    `json:"role" enum:"reader,annotator,admin"`
	Archives  []string  `json:"archives,omitzero" required:"false" minItems:"1" maxItems:"256" nullable:"false" doc:"Absent for all"`
	Grants    []string  `json:"grants" required:"false" maxItems:"16" doc:"cervigrams, names"`
	ExpiresAt time.Time `json:"expires_at,omitzero" required:"false" doc:"Absent for never"`
}

func holder(name string, r access.Rights, expires time.Time) Holder {
	h := Holder{Name: name, Role: r.Role.String(), Archives: r.Archives, Grants: []string{}, ExpiresAt: expires}
	for _, grant := range r.Grants {
		h.Grants = append(h.Grants, string(grant))
	}
	return h
}

// Token is a named token.
type Token struct {
	Holder
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	Secret    string    `json:"token,omitempty" doc:"Given once, when the token is made or renewed"`
}

func showToken(t *access.Token, secret string) *Token {
	return &Token{holder(t.Name, t.Rights, t.Expires), t.CreatedBy, t.Created, secret}
}

// Tokens are listed by name.
type Tokens struct {
	Tokens []*Token `json:"tokens"`
}

func (c *call) listTokens(ctx context.Context, _ *none) (Tokens, error) {
	found, err := c.Gate.Tokens(ctx, c.Caller)
	list := Tokens{[]*Token{}}
	for _, t := range found {
		list.Tokens = append(list.Tokens, showToken(t, ""))
	}
	return list, err
}

func (c *call) createToken(ctx context.Context, in *body[Holder]) (*Token, error) {
	t := &access.Token{Name: in.Body.Name, Expires: in.Body.ExpiresAt.UTC()}
	err := access.CheckName(t.Name)
	if err == nil {
		t.Rights, err = access.ParseRights(in.Body.Role, in.Body.Archives, in.Body.Grants)
	}
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "%v", err)
	}
	if t.Expired() {
		return nil, problemf(http.StatusBadRequest, "expires_at is in the past")
	}
	for _, archive := range t.Archives {
		if c.Sees(archive) && archive != config.Imported && c.Catalogue.Config.Archives[archive] == nil {
			return nil, problemf(http.StatusBadRequest, "no archive named %.48q is configured", archive)
		}
	}
	c.entry.Target = t.Name
	secret, err := c.Gate.CreateToken(ctx, c.Caller, t)
	return showToken(t, secret), err
}

// NamedToken is the parameter that names a token.
type NamedToken struct {
	Name string `path:"token_name" maxLength:"64"`
}

type renewInput struct {
	NamedToken
	ExpiresAt time.Time `query:"expires_at" doc:"RFC 3339. By default the token ends when it would have."`
}

func (c *call) renewToken(ctx context.Context, in *renewInput) (*Token, error) {
	t, err := c.Gate.Token(ctx, c.Caller, in.Name)
	if err != nil {
		return nil, err
	}
	if !in.ExpiresAt.IsZero() {
		t.Expires = in.ExpiresAt.UTC()
	}
	if t.Expired() {
		return nil, problemf(http.StatusBadRequest, "the token's time would be over; give it more with expires_at, or --days")
	}
	secret, err := c.Gate.RenewToken(ctx, c.Caller, t)
	return showToken(t, secret), err
}

func (c *call) revokeToken(ctx context.Context, in *NamedToken) (*Token, error) {
	t, err := c.Gate.RevokeToken(ctx, c.Caller, in.Name)
	if err != nil {
		return nil, err
	}
	return showToken(t, ""), nil
}
