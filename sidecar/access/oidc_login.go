package access

import (
	"context"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// OffersLogin tells whether browsers can log in through the provider, which may be nil.
func (p *Provider) OffersLogin() bool { return p != nil && p.cfg.ClientID != "" }

// Attempt is one login in a browser, by the authorization code flow.
type Attempt struct {
	// Secret is the PKCE verifier (RFC 7636). The browser keeps it, and the state and the nonce are derived from it.
	Secret      string
	RedirectURL string
}

// NewAttempt begins a login that comes back to a URL.
func NewAttempt(redirectURL string) Attempt {
	return Attempt{Secret: oauth2.GenerateVerifier(), RedirectURL: redirectURL}
}

func (a Attempt) state() string { return hash("state", a.Secret) }

func (a Attempt) nonce() string { return hash("nonce", a.Secret) }

func (p *Provider) flow(ctx context.Context, a Attempt) (*oauth2.Config, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	return &oauth2.Config{
		ClientID:     p.cfg.ClientID,
		ClientSecret: string(p.cfg.ClientSecret),
		Endpoint:     provider.Endpoint(),
		RedirectURL:  a.RedirectURL,
		Scopes:       append([]string{oidc.ScopeOpenID}, p.cfg.Scopes...),
	}, nil
}

// LoginURL returns where to send the browser.
// With askAgain, the provider asks who the user is even if it has a session (OpenID Connect Core, 3.1.2.1).
func (p *Provider) LoginURL(ctx context.Context, a Attempt, askAgain bool) (string, error) {
	flow, err := p.flow(ctx, a)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(a.Secret), oidc.Nonce(a.nonce())}
	if askAgain {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	return flow.AuthCodeURL(a.state(), options...), nil
}

// FinishLogin returns the user who has come back with a state and a code.
func (p *Provider) FinishLogin(ctx context.Context, a Attempt, state, code string) (Caller, error) {
	// Hashes are compared, so that the time taken reveals nothing of the expected state.
	if a.Secret == "" || hash(state) != hash(a.state()) {
		return Caller{}, fmt.Errorf("%w: this browser did not begin the login", ErrUnknownToken)
	}
	flow, err := p.flow(ctx, a)
	if err != nil {
		return Caller{}, err
	}
	issued, err := flow.Exchange(oidc.ClientContext(ctx, p.loginClient), code, oauth2.VerifierOption(a.Secret))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refusal.Response.Status
		return Caller{}, fmt.Errorf("%w: the provider answered %s %.40q", ErrUnknownToken, status, refusal.ErrorCode)
	}
	if err != nil {
		return Caller{}, fmt.Errorf("%w: %w", ErrProviderDown, err)
	}
	jwt, _ := issued.Extra("id_token").(string)
	token, err := p.verify(ctx, jwt, &oidc.Config{ClientID: p.cfg.ClientID})
	if err != nil {
		return Caller{}, err
	}
	if token.Nonce != a.nonce() {
		return Caller{}, fmt.Errorf("%w: the ID token is of another login", ErrUnknownToken)
	}
	c, refusal := p.caller(token, p.accessClaims(ctx, issued.AccessToken, token.Subject))
	if !errors.Is(refusal, ErrNoRule) {
		return c, refusal
	}

	// A provider may give a scope's claims only at its UserInfo endpoint (OpenID Connect Core, 5.4).
	claims, err := p.userInfo(ctx, issued, token.Subject)
	if err != nil {
		return c, fmt.Errorf("%w (%w)", refusal, err)
	}
	if claims == nil {
		return c, refusal
	}
	return p.caller(token, claims)
}

// userInfo returns the claims that the provider's UserInfo endpoint has about a user, or nil if it has no endpoint.
func (p *Provider) userInfo(ctx context.Context, issued *oauth2.Token, subject string) (map[string]any, error) {
	provider, err := p.discover(ctx)
	if err != nil || provider.UserInfoEndpoint() == "" {
		return nil, err
	}
	info, err := provider.UserInfo(oidc.ClientContext(ctx, p.loginClient), oauth2.StaticTokenSource(issued))
	if err != nil {
		return nil, fmt.Errorf("the UserInfo endpoint failed: %.100q", err.Error())
	}
	if info.Subject != subject {
		return nil, errors.New("the UserInfo endpoint told of another user")
	}
	var claims map[string]any
	err = info.Claims(&claims)
	return claims, err
}

// accessClaims returns the claims of the access token that came with a user's ID token, since Keycloak by default puts
// the roles only there. It returns nil unless that is a JWT of the provider about the same user.
//
// The audience is not checked. Akin has this token from the provider itself, and Keycloak's is "account".
func (p *Provider) accessClaims(ctx context.Context, accessToken, subject string) map[string]any {
	token, err := p.verify(ctx, accessToken, &oidc.Config{SkipClientIDCheck: true})
	if err != nil || token.Subject != subject {
		return nil
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return nil
	}
	return claims
}
