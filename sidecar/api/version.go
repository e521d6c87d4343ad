package api

import (
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

// Conditional is the header with which a change says what it was made on (RFC 9110, section 13.1.1).
type Conditional struct {
	IfMatch string `header:"If-Match" maxLength:"100" doc:"The record's ETag or version. The change is refused with 412 if someone has since changed the same thing, or the picture is another."`
}

// seen returns the version in the header. The wildcard matches any.
func (in Conditional) seen() record.Version {
	// A proxy that compresses answers makes their tags weak.
	version := strings.Trim(strings.TrimPrefix(strings.TrimSpace(in.IfMatch), "W/"), `"`)
	if version == "*" {
		return ""
	}
	return record.Version(version)
}

// editor returns a person who acts with the caller's rights.
func (c *call) editor(name string, in Conditional) record.Editor {
	return record.Editor{Name: name, Admin: c.Role >= access.Admin, Seen: in.seen()}
}

// setETag gives the answer the version of the one record that it holds.
func (c *call) setETag(i *record.Instance) {
	c.web.Response().Header().Set("ETag", `"`+string(i.Version())+`"`)
}
