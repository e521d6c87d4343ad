package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// HTTP sets up the API, and who may use it.
type HTTP struct {
	Endpoint
	// PublicURL is Akin's origin as browsers know it.
	PublicURL string `toml:"public_url"`
	// AllowedOrigins may call the API with a bearer token, and frame the page.
	AllowedOrigins []string `toml:"allowed_origins"`
	// TrustedProxies are believed when they name a caller's address in X-Forwarded-For.
	TrustedProxies []netip.Prefix `toml:"trusted_proxies"`

	MaxUploadMB int64 `toml:"max_upload_mb"`
	// UploadPatience is the timeout for a slow upload: how far it may fall behind the least allowed rate.
	UploadPatience    Duration `toml:"upload_patience"`
	RequestsPerSecond int      `toml:"requests_per_second"`
	SessionLifetime   Duration `toml:"session_lifetime"`
	AuditDays         uint16   `toml:"audit_days"`
	OIDC              *OIDC    `toml:"oidc"`
}

// OIDC names an OpenID Connect provider whose users may call Akin.
type OIDC struct {
	Issuer string `toml:"issuer"`
	// Audience is what a bearer token must be meant for. Without it, none is accepted.
	Audience string `toml:"audience"`
	// ClientID turns on the login in a browser.
	ClientID     string     `toml:"client_id"`
	ClientSecret Secret     `toml:"client_secret"`
	Scopes       []string   `toml:"scopes"`
	NameClaim    string     `toml:"name_claim"`
	Rules        []OIDCRule `toml:"rules"`
	TLS
}

// OIDCRule gives rights to the users whose claim has a value.
type OIDCRule struct {
	Claim    string   `toml:"claim"`
	Value    string   `toml:"value"`
	Role     string   `toml:"role"`
	Archives []string `toml:"archives"`
	Grants   []string `toml:"grants"`
}

func defaultHTTP() HTTP {
	return HTTP{
		Endpoint:          Endpoint{Listen: "127.0.0.1:8470"},
		MaxUploadMB:       256,
		UploadPatience:    Duration{30 * time.Second},
		RequestsPerSecond: 200,
		SessionLifetime:   Duration{12 * time.Hour},
	}
}

// FrameAncestors returns the directive of a content security policy that lets the allowed origins alone frame a page.
func (h *HTTP) FrameAncestors() string {
	return "frame-ancestors " + cmp.Or(strings.Join(h.AllowedOrigins, " "), "'none'")
}

func (h *HTTP) complete(dir string) error {
	switch {
	case h.Listen == "":
		return errors.New("listen must name an address")
	case h.CA != "":
		return errors.New("tls_ca is not supported; callers are known by their tokens")
	case h.RequestsPerSecond < 0 || h.RequestsPerSecond > 1e6:
		return errors.New("requests_per_second must be from 1 to 1000000, or 0 for no limit")
	}
	if err := errors.Join(
		checkRange("max_upload_mb", h.MaxUploadMB, 1, objectLimitMB),
		checkPositive("upload_patience", h.UploadPatience.Duration),
		checkPositive("session_lifetime", h.SessionLifetime.Duration),
	); err != nil {
		return err
	}
	if h.PublicURL != "" {
		if err := normalizeOrigin(&h.PublicURL); err != nil {
			return fmt.Errorf("public_url: %w", err)
		}
	}
	for n := range h.AllowedOrigins {
		if err := normalizeOrigin(&h.AllowedOrigins[n]); err != nil {
			return fmt.Errorf("allowed_origins: %w", err)
		}
	}
	if h.OIDC != nil {
		if err := h.OIDC.complete(dir, h.PublicURL); err != nil {
			return fmt.Errorf("oidc: %w", err)
		}
	}
	return h.Endpoint.complete(dir)
}

var originPattern = regexp.MustCompile(`^https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?$`)

// normalizeOrigin spells an origin as a browser does (RFC 6454, 6.2).
func normalizeOrigin(value *string) error {
	spelt := strings.ToLower(strings.TrimSuffix(*value, "/"))
	if !originPattern.MatchString(spelt) {
		return fmt.Errorf(`%q must be like "https://viewer.example.org:8443", with no path or wildcard`, *value)
	}
	defaultPort := ":80"
	if strings.HasPrefix(spelt, "https:") {
		defaultPort = ":443"
	}
	*value = strings.TrimSuffix(spelt, defaultPort)
	return nil
}

func (o *OIDC) complete(dir, publicURL string) error {
	if err := checkURL("issuer", o.Issuer); err != nil {
		return err
	}
	issuer, _ := url.Parse(o.Issuer)
	onThisMachine := Endpoint{Listen: net.JoinHostPort(issuer.Hostname(), "0")}.Loopback()
	switch {
	case issuer.Scheme != "https" && !onThisMachine:
		return errors.New("issuer must be an https:// address, since its keys decide who gets in")
	case o.Audience == "" && o.ClientID == "":
		return errors.New("set audience for bearer tokens, client_id for the login in a browser, or both")
	case o.ClientID != "" && publicURL == "":
		return errors.New("client_id needs http.public_url, to which the provider sends browsers back")
	}
	o.NameClaim = cmp.Or(o.NameClaim, "preferred_username")
	if o.Scopes == nil {
		o.Scopes = []string{"profile"}
	}
	return errors.Join(o.ClientSecret.Read(dir), o.TLS.complete(dir))
}
