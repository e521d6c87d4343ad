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
	"golang.org/x/oauth2/jwt"

	"example.com/akin/sidecar/config"
)

const (
	requestTimeout = 10 * time.Minute
	tokenTimeout   = 30 * time.Second
)

// googleHealthcareScope is what a service account asks for, unless scopes are configured.
const googleHealthcareScope = "https://www.googleapis.com/auth/cloud-healthcare"

// httpClient returns a client that sends the configured credentials with each request, and waits when it is told to.
func httpClient(credentials *config.Credentials, files config.TLS) *http.Client {
	client := files.HTTPClient(requestTimeout)
	authorized := &authTransport{credentials: *credentials, tls: files, next: client.Transport}
	client.Transport = &throttledTransport{next: authorized}
	return client
}

// authTransport adds an Authorization header to each request.
type authTransport struct {
	tls  config.TLS
	next http.RoundTripper

	mu          sync.Mutex
	credentials config.Credentials
	issued      *oauth2.Token
}

func (a *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if err := a.authorize(request); err != nil {
		closeBody(request)
		return nil, err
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

// closeBody does for a request that is not sent what an [http.RoundTripper] must.
func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
}

func (a *authTransport) authorize(request *http.Request) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.issued.Valid() {
		a.issued.SetAuthHeader(request)
		return nil
	}
	a.credentials = a.credentials.Refreshed()
	switch {
	case a.credentials.TokenURL != "" || a.credentials.ServiceAccountFile != "":
		token, err := a.newToken(request.Context())
		if err != nil {
			return err
		}
		a.issued = token
		token.SetAuthHeader(request)
	case a.credentials.Token != "":
		request.Header.Set("Authorization", "Bearer "+string(a.credentials.Token))
	case a.credentials.Username != "":
		request.SetBasicAuth(a.credentials.Username, string(a.credentials.Password))
	}
	return nil
}

// newToken asks the token endpoint for a token.
func (a *authTransport) newToken(ctx context.Context) (*oauth2.Token, error) {
	client := a.tls.HTTPClient(tokenTimeout)
	defer client.CloseIdleConnections()
	ctx = context.WithValue(ctx, oauth2.HTTPClient, client)
	if a.credentials.ServiceAccountFile != "" {
		return serviceAccountToken(ctx, &a.credentials)
	}
	grant := clientcredentials.Config{
		TokenURL:     a.credentials.TokenURL,
		ClientID:     a.credentials.ClientID,
		ClientSecret: string(a.credentials.ClientSecret),
		Scopes:       a.credentials.Scopes,
	}
	token, err := grant.Token(ctx)
	return token, withoutResponse(err, "token_url", "check client_id, client_secret and scopes")
}

// serviceAccountToken signs an assertion with the key in the file, which may have been replaced since the last time.
// Google's own library is not used, since it may also ask a metadata server that the configuration does not name.
func serviceAccountToken(ctx context.Context, credentials *config.Credentials) (*oauth2.Token, error) {
	account, err := credentials.ReadServiceAccount()
	if err != nil {
		return nil, err
	}
	grant := jwt.Config{
		Email:        account.Email,
		PrivateKey:   []byte(account.PrivateKey),
		PrivateKeyID: account.PrivateKeyID,
		TokenURL:     account.TokenURL,
		Scopes:       credentials.Scopes,
	}
	if len(grant.Scopes) == 0 {
		grant.Scopes = []string{googleHealthcareScope}
	}
	token, err := grant.TokenSource(ctx).Token()
	const remedy = "check that the key in service_account_file is in force, and that this machine's clock is right"
	return token, withoutResponse(err, "the service account's token_uri", remedy)
}

// withoutResponse rewords a token endpoint's refusal. The library's message quotes the response,
// which may repeat the secret.
func withoutResponse(err error, endpoint, remedy string) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	answer := refusal.Response.Status
	if refusal.ErrorCode != "" {
		answer += fmt.Sprintf(" %.40q", refusal.ErrorCode)
	}
	return fmt.Errorf("%s answered %s; %s", endpoint, answer, remedy)
}
