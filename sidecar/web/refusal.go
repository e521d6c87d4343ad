package web

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"
)

//go:embed refusal.html
var refusalSource string

var refusalPage = template.Must(template.New("refusal").Parse(refusalSource))

// LoginRefusal is the page for a browser whose login at the OIDC provider has failed.
// The browser is not on Akin's own page then, so no script is there to tell the user why.
type LoginRefusal struct {
	// Status is the HTTP status of the answer.
	Status int
	// Reason is for the user, and Detail is for an administrator. Each is worded as an error is.
	Reason, Detail string
	// Back is the path in Akin at which the user can log in again.
	Back string
}

// Write answers with the page.
func (refusal LoginRefusal) Write(w http.ResponseWriter) {
	refusal.Reason = strings.ToUpper(refusal.Reason[:1]) + refusal.Reason[1:]
	setHeaders(w.Header(), ".html", "frame-ancestors 'none'")
	w.WriteHeader(refusal.Status)
	// This fails only if the browser has gone.
	_ = refusalPage.Execute(w, refusal)
}
