package archive

import (
	"net"
	"net/http"
	"time"

	"example.com/akin/sidecar/config"
)

// httpClient talks to the configured address alone: it takes no proxy from the environment and follows no redirect.
func httpClient(cfg *config.Archive) *http.Client {
	return &http.Client{
		Timeout:       10 * time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: authorized{cfg, &http.Transport{
			DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSClientConfig:       cfg.ClientTLS(),
			TLSHandshakeTimeout:   10 * time.Second,
			ResponseHeaderTimeout: 2 * time.Minute,
			IdleConnTimeout:       time.Minute,
			MaxIdleConnsPerHost:   16,
			DisableCompression:    true, // Orthanc would gzip each image, which takes longer than sending it
		}},
	}
}

type authorized struct {
	cfg  *config.Archive
	next http.RoundTripper
}

func (a authorized) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if a.cfg.Token != "" {
		request.Header.Set("Authorization", "Bearer "+string(a.cfg.Token))
	} else if a.cfg.Username != "" {
		request.SetBasicAuth(a.cfg.Username, string(a.cfg.Password))
	}
	return a.next.RoundTrip(request)
}
