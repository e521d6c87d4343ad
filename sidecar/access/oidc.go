package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"example.com/akin/sidecar/config"
)

var (
	// ErrNoRule reports a user whom the provider knows, and to whom Akin gives nothing.
	ErrNoRule = errors.New("no rule in http.oidc.rules gives this user a role")
	// ErrProviderDown reports that the provider could not be asked.
	ErrProviderDown = errors.New("the OIDC provider does not answer")
)

const (
	providerTimeout = 10 * time.Second
	// keyFetchesPerSecond and keyFetchBurst limit the GET requests to the provider.
	keyFetchesPerSecond = 1
	keyFetchBurst       = 20
)

// Provider is an OpenID Connect provider. Akin first connects to it when one of its users calls.
type Provider struct {
	cfg *config.OIDC
	// ruleRights has the rights that each of cfg.Rules gives.
	ruleRights []Rights
	// client fetches the discovery document and the keys, at a limited rate. loginClient finishes logins.
	client      *http.Client
	loginClient *http.Client

	discovery  singleflight.Group
	discovered atomic.Pointer[oidc.Provider]
}

func newProvider(cfg *config.OIDC) (*Provider, error) {
	p := &Provider{cfg: cfg, client: cfg.HTTPClient(providerTimeout), loginClient: cfg.HTTPClient(providerTimeout)}
	p.client.Transport = rateLimitedTransport{
		RoundTripper: p.client.Transport,
		limit:        rate.NewLimiter(keyFetchesPerSecond, keyFetchBurst),
	}
	for n, rule := range cfg.Rules {
		rights, err := ParseRights(rule.Role, rule.Archives, rule.Grants)
		if rule.Claim == "" || rule.Value == "" {
			err = errors.New("claim and value must be set")
		}
		if err != nil {
			return nil, fmt.Errorf("http.oidc.rules, rule %d: %w", n+1, err)
		}
		p.ruleRights = append(p.ruleRights, rights)
	}
	return p, nil
}

// rateLimitedTransport limits how often the provider's keys are fetched.
// Without it, every token with a bad signature would cause a request to the provider.
type rateLimitedTransport struct {
	http.RoundTripper
	limit *rate.Limiter
}

func (t rateLimitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet && !t.limit.Allow() {
		return nil, errors.New("the provider was asked a moment ago")
	}
	return t.RoundTripper.RoundTrip(request)
}

// discover fetches the provider's discovery document, and keeps it after the first success.
func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	found, err, _ := p.discovery.Do("", func() (any, error) {
		// Other callers share this request, so it must outlast the one who began it.
		shared := oidc.ClientContext(context.WithoutCancel(ctx), p.client)
		return oidc.NewProvider(shared, p.cfg.Issuer)
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrProviderDown, err)
	}
	p.discovered.CompareAndSwap(nil, found.(*oidc.Provider))
	return p.discovered.Load(), nil
}

// CheckProvider returns nil if the configured provider answers.
func CheckProvider(ctx context.Context, cfg *config.OIDC) error {
	p, err := newProvider(cfg)
	if err != nil {
		return err
	}
	_, err = p.discover(ctx)
	return err
}

// identify returns whose access token it is.
func (p *Provider) identify(ctx context.Context, bearer string) (Caller, error) {
	if p.cfg.Audience == "" {
		return Caller{}, ErrUnknownToken
	}
	token, err := p.verify(ctx, bearer, &oidc.Config{ClientID: p.cfg.Audience})
	if err != nil {
		return Caller{}, err
	}
	c, err := p.caller(token, nil)
	c.Expires = token.Expiry.UTC()
	return c, err
}

// verify checks a JWT's signature, issuer and times, and its audience as the settings say.
func (p *Provider) verify(ctx context.Context, jwt string, settings *oidc.Config) (*oidc.IDToken, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	token, err := provider.Verifier(settings).Verify(ctx, jwt)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnknownToken, err)
	}
	return token, nil
}

// caller returns the user of a verified token. The further claims, which may be nil, count as well.
func (p *Provider) caller(token *oidc.IDToken, further map[string]any) (Caller, error) {
	var claims map[string]any
	if err := token.Claims(&claims); err != nil || token.Subject == "" {
		return Caller{}, fmt.Errorf("%w: the token has no subject", ErrUnknownToken)
	}
	name, _ := claims[p.cfg.NameClaim].(string)
	furtherName, _ := further[p.cfg.NameClaim].(string)
	c := Caller{Name: observerName(cmp.Or(name, furtherName, token.Subject)), Via: "oidc " + token.Subject}
	var err error
	c.Rights, err = p.rightsFor(claims, further)
	return c, err
}

// observerName fits a name into a DICOM person name (PS3.5, 6.2), for the reports of corrections.
func observerName(name string) string {
	cleaned := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`\^=`, r) {
			return '_'
		}
		return r
	}, name)
	return fmt.Sprintf("%.*s", maxNameLength, cleaned)
}

// claimValues returns the strings in a claim.
// Dots in the name lead into nested objects, as in "realm_access.roles", unless a claim has the whole name.
func claimValues(claims map[string]any, name string) (values []string) {
	switch claim := claims[name].(type) {
	case nil:
		outer, inner, _ := strings.Cut(name, ".")
		if object, ok := claims[outer].(map[string]any); ok {
			return claimValues(object, inner)
		}
	case string:
		// Scopes are separated by spaces (RFC 8693, section 4.2).
		if name == "scope" || name == "scp" {
			return strings.Fields(claim)
		}
		return []string{claim}
	case []any:
		for _, item := range claim {
			if text, ok := item.(string); ok {
				values = append(values, text)
			}
		}
	}
	return values
}
