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

// httpClient returns a client that shows the archive's credentials.
func httpClient(cfg *config.Archive) *http.Client {
	client := cfg.HTTPClient(10 * time.Minute)
	client.Transport = &authorized{cfg: cfg, next: client.Transport}
	return client
}

type authorized struct {
	cfg  *config.Archive
	next http.RoundTripper

	mu     sync.Mutex
	issued *oauth2.Token
}

func (a *authorized) RoundTrip(request *http.Request) (*http.Response, error) {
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
	if err == nil && response.StatusCode == http.StatusUnauthorized { // a token can be withdrawn before it expires
		a.mu.Lock()
		defer a.mu.Unlock()
		a.issued = nil
	}
	return response, err
}

// token returns the last token that was issued, or a new one if that is about to expire.
func (a *authorized) token(ctx context.Context) (_ *oauth2.Token, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.issued.Valid() {
		return a.issued, nil
	}
	client := a.cfg.HTTPClient(30 * time.Second)
	defer client.CloseIdleConnections()
	grant := clientcredentials.Config{TokenURL: a.cfg.TokenURL, ClientID: a.cfg.ClientID, ClientSecret: string(a.cfg.ClientSecret), Scopes: a.cfg.Scopes}
	a.issued, err = grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its text has the body, which may repeat the secret
		err = fmt.Errorf("token_url answered %s %.40q; check client_id, client_secret and scopes", refusal.Response.Status, refusal.ErrorCode)
	}
	return a.issued, err
}
