// Package web serves Akin's page for readers and administrators. The files are
// the same for everyone and hold no data: the page logs in to the public API,
// as any client does. They are plain ES modules, served as they are written.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"example.com/akin/plugin/ohif"
)

//go:embed page
var page embed.FS

// policy allows nothing from elsewhere and nothing inline. With no Trusted Types
// policy allowed, the browser refuses every call that would parse a string as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'; "

// mediaTypes does not leave it to the system's table, in which Windows may call a script text/plain.
var mediaTypes = map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

// Serve returns a middleware that answers for the page's files, and passes all other requests on.
// frameAncestors is the directive of the content security policy that says who may frame the page.
func Serve(frameAncestors string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			name, content := find(r.URL.Path)
			if content == nil || (r.Method != http.MethodGet && r.Method != http.MethodHead) {
				next.ServeHTTP(w, r)
				return
			}
			h := w.Header()
			h.Set("Content-Type", mediaTypes[path.Ext(name)]+"; charset=utf-8")
			h.Set("Content-Security-Policy", policy+frameAncestors)
			h.Set("X-Content-Type-Options", "nosniff")
			h.Set("Referrer-Policy", "no-referrer")
			h.Set("Cache-Control", "no-cache") // so that an upgrade never mixes old and new modules
			h.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
		})
	}
}

// find returns the file at a URL's path, or nil.
func find(urlPath string) (name string, content []byte) {
	switch {
	case urlPath == "/":
		urlPath = "/page/index.html"
	case urlPath == "/ohif.js":
		return urlPath, []byte(ohif.Script)
	case !strings.HasPrefix(urlPath, "/page/"):
		return "", nil
	}
	content, _ = fs.ReadFile(page, urlPath[1:])
	return urlPath, content
}
