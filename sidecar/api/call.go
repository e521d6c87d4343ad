package api

import (
	"github.com/labstack/echo/v4"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

// call is one request. The operations are its methods.
type call struct {
	*server
	// Caller has the role [access.Anyone] until credentials have been accepted.
	access.Caller
	web echo.Context

	// auditEntry is what the audit log will say of the request.
	auditEntry record.AuditEntry
	// audited is the set of the images in auditEntry.
	audited map[record.AuditImage]bool
	// alwaysAudit puts the request in the audit log even if it is about no image, or its caller is unknown.
	alwaysAudit bool
	// askedFor admits the images of the patient whom a look-up has named by an ID, a number or a UID. It may be nil.
	askedFor *record.Filter

	// says has the words that the parameter of that name asks of the reports.
	says []string
	// presented has the record of each image in the answer. It is nil unless [withSentences] needs it.
	presented map[NamedImage]*record.Instance
	// incomplete tells that the answer has the [IncompleteHeader].
	incomplete bool

	// authorName caches the result of [call.ownAuthorName].
	authorName string
	// cleanups give back the memory and the turn to decode that an upload has taken.
	cleanups []func()
}

// callKey is the key of the [call] in a request's context.
type callKey struct{}

// onReturn has a function run when the operation returns.
func (c *call) onReturn(cleanup func()) {
	c.cleanups = append(c.cleanups, cleanup)
}

func (c *call) runCleanups() {
	for _, cleanup := range c.cleanups {
		cleanup()
	}
}
