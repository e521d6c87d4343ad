package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"example.com/akin/sidecar/access"
)

func (s *server) tokenRoutes() {
	const tokens = Prefix + "/tokens"
	handle(s, (*call).listTokens, operation{
		id:      "list-tokens",
		route:   "GET " + tokens,
		summary: "List the named tokens that allow no more than the caller's own",
		role:    access.Admin,
	})
	handle(s, (*call).createToken, operation{
		id:      "create-token",
		route:   "POST " + tokens,
		summary: "Make a named token that allows no more than the caller's own",
		role:    access.Admin,
	})
	handle(s, (*call).renewToken, operation{
		id:      "renew-token",
		route:   "POST " + tokens + "/{token_name}/renewal",
		summary: "Give a token a new secret in place of its old one; its holder's markings stay theirs",
		role:    access.Admin,
	})
	handle(s, (*call).revokeToken, operation{
		id:      "revoke-token",
		route:   "DELETE " + tokens + "/{token_name}",
		summary: "End a token at once, with its sessions",
		role:    access.Admin,
	})
}

// Holder is a person or program, with what they may see and do.
type Holder struct {
	Name      string    `json:"name"`
	Role      string    `json:"role" enum:"reader,annotator,admin"`
	Archives  []string  `json:"archives,omitzero" required:"false" minItems:"1" maxItems:"256" nullable:"false" doc:"Absent for all"`
	Grants    []string  `json:"grants" required:"false" maxItems:"16" doc:"cervigrams, names, report_text"`
	ExpiresAt time.Time `json:"expires_at,omitzero" required:"false" doc:"Absent for never"`
}

// Token is a named token.
type Token struct {
	Holder
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	Secret    string    `json:"token,omitempty" doc:"Given once, when the token is made or renewed"`
}

// Tokens are listed by name.
type Tokens struct {
	Tokens []*Token `json:"tokens"`
}

// NamedToken is the parameter that names a token.
type NamedToken struct {
	Name string `path:"token_name" maxLength:"64"`
}

func presentHolder(name string, rights access.Rights, expires time.Time) Holder {
	holder := Holder{
		Name:      name,
		Role:      rights.Role.String(),
		Archives:  rights.Archives,
		Grants:    []string{},
		ExpiresAt: expires,
	}
	for _, grant := range rights.Grants {
		holder.Grants = append(holder.Grants, string(grant))
	}
	return holder
}

// presentToken returns a token with its secret, which is "" unless it has just been made.
func presentToken(token *access.Token, secret string) *Token {
	return &Token{
		Holder:    presentHolder(token.Name, token.Rights, token.Expires),
		CreatedBy: token.CreatedBy,
		CreatedAt: token.Created,
		Secret:    secret,
	}
}

func (c *call) listTokens(ctx context.Context, _ *noInput) (Tokens, error) {
	tokens, err := c.Gate.Tokens(ctx, c.Caller)
	if err != nil {
		return Tokens{}, err
	}
	out := Tokens{Tokens: []*Token{}}
	for _, token := range tokens {
		out.Tokens = append(out.Tokens, presentToken(token, ""))
	}
	return out, nil
}

func (c *call) createToken(ctx context.Context, in *jsonBody[Holder]) (*Token, error) {
	token, err := c.parseToken(in.Body)
	if err != nil {
		return nil, err
	}
	c.auditEntry.Target = token.Name
	secret, err := c.Gate.CreateToken(ctx, c.Caller, token)
	if err != nil {
		return nil, err
	}
	return presentToken(token, secret), nil
}

// parseToken checks the token that a caller asks for.
func (c *call) parseToken(holder Holder) (*access.Token, error) {
	if err := access.CheckName(holder.Name); err != nil {
		return nil, problemf(http.StatusBadRequest, "%v", err)
	}
	rights, err := access.ParseRights(holder.Role, holder.Archives, holder.Grants)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "%v", err)
	}
	token := &access.Token{Name: holder.Name, Rights: rights, Expires: holder.ExpiresAt.UTC()}
	if token.Expired() {
		return nil, problemf(http.StatusBadRequest, "expires_at is in the past")
	}

	known := c.Config.ArchiveNames()
	for _, name := range token.Archives {
		// The gate refuses an archive that the caller may not see, without revealing whether it exists.
		if c.Sees(name) && !slices.Contains(known, name) {
			return nil, unknownArchive(http.StatusBadRequest, name)
		}
	}
	return token, nil
}

type renewInput struct {
	NamedToken
	ExpiresAt time.Time `query:"expires_at" doc:"RFC 3339. By default the token ends when it would have."`
}

func (c *call) renewToken(ctx context.Context, in *renewInput) (*Token, error) {
	token, err := c.Gate.Token(ctx, c.Caller, in.Name)
	if err != nil {
		return nil, err
	}
	if !in.ExpiresAt.IsZero() {
		token.Expires = in.ExpiresAt.UTC()
	}
	if token.Expired() {
		const detail = "the token's time would be over; give it more with expires_at, or --days"
		return nil, problemf(http.StatusBadRequest, detail)
	}
	secret, err := c.Gate.RenewToken(ctx, c.Caller, token)
	if err != nil {
		return nil, err
	}
	return presentToken(token, secret), nil
}

func (c *call) revokeToken(ctx context.Context, in *NamedToken) (*Token, error) {
	token, err := c.Gate.RevokeToken(ctx, c.Caller, in.Name)
	if err != nil {
		return nil, err
	}
	return presentToken(token, ""), nil
}
