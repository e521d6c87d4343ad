// Package web serves Akin's page for readers and administrators. The files are
// the same for everyone and hold no data: the page logs in to the public API,
// as any client does. They are plain ES modules, served as they are written.
//
// The page has no framework, so that Go alone builds the binary and no third-party script sees patient data.
//
// # Working on the page
//
// Each screen has a file in page/screens, and each component one in page/parts. dom.js makes every element, and never
// parses a string. The content security policy forbids inline scripts and styles and, through Trusted Types, innerHTML.
// The JSDoc types refer to api.d.ts.
//
// A screen keeps its state in its route (router.js), and never writes to the history itself. keepForm keeps a form
// there, loadPages the length of a list, and defineDialog a dialog. The router restores the scroll once no part is
// aria-busy. sentenceForUser chooses between a message's wording for an operator and that for a reader.
//
//	npm ci --ignore-scripts && npm run check    # Prettier, ESLint and tsc
//	npm run format                              # lets Prettier rewrite the files
//
// Package sidecar/e2e/browser has the tests.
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

// policy is the content security policy. It allows nothing from another origin and nothing inline. It also allows no
// Trusted Types policy, so the browser refuses every call that would parse a string as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'; "

// mediaTypes is used in place of the system's table, because on Windows that may call a script text/plain.
var mediaTypes = map[string]string{
	".html": "text/html",
	".js":   "text/javascript",
	".css":  "text/css",
	".svg":  "image/svg+xml",
}

// Serve returns a middleware that answers for the page's files, and passes all other requests on.
// frameAncestors is the directive of the content security policy that says who may frame the page.
func Serve(frameAncestors string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			name, content := findFile(r.URL.Path)
			isRead := r.Method == http.MethodGet || r.Method == http.MethodHead
			if content == nil || !isRead {
				next.ServeHTTP(w, r)
				return
			}
			h := w.Header()
			setHeaders(h, path.Ext(name), frameAncestors)
			// The browser asks each time whether a file has changed, so an upgrade never mixes old and new modules.
			h.Set("Cache-Control", "no-cache")
			h.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
		})
	}
}

// setHeaders sets the media type for a file name's extension, and the headers that protect the page.
func setHeaders(h http.Header, extension, frameAncestors string) {
	h.Set("Content-Type", mediaTypes[extension]+"; charset=utf-8")
	h.Set("Content-Security-Policy", policy+frameAncestors)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
}

// findFile returns the file at a URL's path. The content is nil if there is none.
func findFile(urlPath string) (name string, content []byte) {
	switch {
	case urlPath == "/":
		urlPath = "/page/index.html"
	case urlPath == "/ohif.js":
		return urlPath, []byte(ohif.Script)
	case !strings.HasPrefix(urlPath, "/page/"):
		return "", nil
	}
	content, _ = fs.ReadFile(page, strings.TrimPrefix(urlPath, "/"))
	return urlPath, content
}
