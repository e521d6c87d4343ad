package histories

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy stands between Akin and Orthanc. It can make the archive seem down, or hold Akin's requests back.
type proxy struct {
	url  string
	down atomic.Bool
	// gate is held for reading by each request that is being passed on.
	gate sync.RWMutex
	// polls counts the requests for the change feed that were passed on, and requests counts all others.
	polls, requests atomic.Int64
}

func startProxy(t *testing.T, orthancURL string) *proxy {
	target, err := url.Parse(orthancURL)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	// Orthanc drops idle connections without notice.
	forward.Transport = &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	// Each kill of Akin breaks a request off, which is not worth a line in the log.
	forward.ErrorLog = log.New(io.Discard, "", 0)

	p := new(proxy)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.gate.RLock()
		defer p.gate.RUnlock()
		if p.isDown() {
			http.Error(w, "the archive is down", http.StatusServiceUnavailable)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/changes") {
			p.polls.Add(1)
		} else {
			p.requests.Add(1)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *proxy) isDown() bool { return p.down.Load() }

// holdingRequests calls a function while no request of Akin's is under way, and new ones wait.
func (p *proxy) holdingRequests(do func()) {
	p.gate.Lock()
	defer p.gate.Unlock()
	do()
}
