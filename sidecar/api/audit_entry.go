package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// maxTargetLength is the most characters that the audit log keeps of what a request named.
const maxTargetLength = 200

// auditInstances tells the audit log that the request shows or changes stored images.
// An operation needs it only for an image that is neither in its path nor passed to [call.presentSummary].
func (c *call) auditInstances(images ...*record.Instance) {
	for _, i := range images {
		c.auditImage(i.AuditImage())
	}
}

// auditImage is [call.auditInstances] for an object that need not be in the catalogue.
func (c *call) auditImage(image record.AuditImage) {
	if !c.audited[image] {
		c.audited[image] = true
		c.auditEntry.Images = append(c.auditEntry.Images, image)
	}
}

// auditAs makes the audit log name a person, without giving the request their rights.
func (c *call) auditAs(caller access.Caller) {
	c.Name = caller.Name
	c.Via = caller.Via
}

// beginAudit refuses a request that could not be logged. It logs a change before that is made.
func (c *call) beginAudit(ctx context.Context, op operation) error {
	// A reader's POST, such as a search, changes nothing.
	changes := op.role > access.Reader && c.web.Request().Method != http.MethodGet

	var err error
	switch {
	case changes:
		c.auditEntry.Changes = true
		c.fillAuditEntry(ctx, op)
		err = c.Audit.Write(&c.auditEntry)
	case op.role != access.Anyone:
		err = c.Audit.Check()
	}
	if err != nil {
		c.auditEntry.Changes = false
		c.Log.Error("a request was refused, since the audit log cannot be written", "operation", op.id, "error", err)
		return problemf(http.StatusServiceUnavailable, "the audit log cannot be written; Akin's log has the cause")
	}
	return nil
}

// endAudit logs how a request ended. It leaves out a request without credentials, one over the rate limit, and a
// reader's GET that showed no image.
func (c *call) endAudit(ctx context.Context, op operation) {
	c.auditAskedInVain(ctx)
	entry := &c.auditEntry
	entry.Status = c.web.Response().Status
	if !c.web.Response().Committed {
		// Only a panic leaves the request without an answer here.
		entry.Status = http.StatusInternalServerError
	}
	if entry.Changes {
		if err := c.Audit.Write(entry); err != nil {
			c.queueAuditEntry()
		}
		return
	}

	anonymous := c.Name == "" && !c.alwaysAudit
	if anonymous || entry.Status == http.StatusTooManyRequests {
		return
	}
	refused := entry.Status >= http.StatusBadRequest
	if refused && c.Audit.Check() != nil {
		// While the log cannot be written, the entries of refused requests must not fill the memory.
		return
	}
	c.fillAuditEntry(ctx, op)
	readersGet := op.role <= access.Reader && c.web.Request().Method == http.MethodGet
	if c.alwaysAudit || len(entry.Images) > 0 || refused || !readersGet {
		c.queueAuditEntry()
	}
}

// queueAuditEntry has the entry written in the background. It passes a copy, so that the request can leave memory.
func (c *call) queueAuditEntry() {
	entry := c.auditEntry
	c.Audit.Add(&entry)
}

// fillAuditEntry says in the entry who called what. It leaves out the query, which may name a file or a patient.
func (c *call) fillAuditEntry(ctx context.Context, op operation) {
	entry := &c.auditEntry
	entry.At = time.Now()
	entry.Caller = c.Name
	entry.Via = c.Via
	entry.Address = c.web.RealIP()
	entry.Operation = op.id
	if c.Name == "" {
		// No text from an unknown caller is kept.
		return
	}
	pathParameters := strings.Join(c.web.ParamValues(), "/")
	entry.Target = storableTarget(cmp.Or(entry.Target, pathParameters))
	c.auditImageInPath(ctx)
}

// storableTarget returns text that any database takes: short, valid UTF-8, and without NUL.
func storableTarget(text string) string {
	text = strings.ReplaceAll(text, "\x00", "?")
	text = strings.ToValidUTF8(text, "?")
	return fmt.Sprintf("%.*s", maxTargetLength, text)
}

// auditImageInPath adds the image that the path names to the entry, even if the caller may not see it.
func (c *call) auditImageInPath(ctx context.Context) {
	uid := c.web.Param("sop_instance_uid")
	hasUID := func(image record.AuditImage) bool { return image.SOPInstanceUID == uid }
	if uid == "" || slices.ContainsFunc(c.auditEntry.Images, hasUID) {
		return
	}

	// If the look-up fails, the entry's target still has the UID.
	copies, _ := c.Catalogue.List(context.WithoutCancel(ctx), record.Selection{UID: uid}, catalogue.MaxCopies)
	named := cmp.Or(c.web.QueryParam("held_by"), c.web.QueryParam("archive"))
	for _, i := range slices.Backward(copies) {
		if c.Sees(i.Archive) && (named == "" || named == i.Archive) {
			// This is the copy that [call.findToRead] chooses.
			c.auditInstances(i)
			return
		}
	}
	c.auditInstances(copies...)
}
