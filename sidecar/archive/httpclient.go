package archive

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"example.com/akin/sidecar/config"
)

const (
	requestTimeout = 10 * time.Minute
	tokenTimeout   = 30 * time.Second
)

// httpClient returns a client that sends the configured credentials with each request.
func httpClient(credentials *config.Credentials, files config.TLS) *http.Client {
	client := files.HTTPClient(requestTimeout)
	client.Transport = &authTransport{cfg: credentials, tls: files, next: client.Transport}
	return client
}

// authTransport adds an Authorization header to each request.
type authTransport struct {
	cfg  *config.Credentials
	tls  config.TLS
	next http.RoundTripper

	mu     sync.Mutex
	issued *oauth2.Token
}

func (a *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	switch {
	case a.cfg.TokenURL != "":
		token, err := a.token(request.Context())
		if err != nil {
			if request.Body != nil {
				_ = request.Body.Close()
			}
			return nil, err
		}
		token.SetAuthHeader(request)
	case a.cfg.Token != "":
		request.Header.Set("Authorization", "Bearer "+string(a.cfg.Token))
	case a.cfg.Username != "":
		request.SetBasicAuth(a.cfg.Username, string(a.cfg.Password))
	}
	response, err := a.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		// A token can be revoked before it expires, so the next request gets a new one.
		a.mu.Lock()
		defer a.mu.Unlock()
		a.issued = nil
	}
	return response, err
}

// token returns the last token that was issued, or a new one if that is about to expire.
func (a *authTransport) token(ctx context.Context) (_ *oauth2.Token, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.issued.Valid() {
		return a.issued, nil
	}
	client := a.tls.HTTPClient(tokenTimeout)
	defer client.CloseIdleConnections()
	grant := clientcredentials.Config{
		TokenURL:     a.cfg.TokenURL,
		ClientID:     a.cfg.ClientID,
		ClientSecret: string(a.cfg.ClientSecret),
		Scopes:       a.cfg.Scopes,
	}
	a.issued, err = grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The library's message quotes the response, which may repeat the secret.
		const format = "token_url answered %s %.40q; check client_id, client_secret and scopes"
		err = fmt.Errorf(format, refusal.Response.Status, refusal.ErrorCode)
	}
	return a.issued, err
}
