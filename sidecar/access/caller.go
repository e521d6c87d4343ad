// Package access knows who is calling, and what they may see and do.
//
// A [Gate] turns credentials into a [Caller]. They may be a token, a browser's session, a login link, or a JWT of an
// OpenID Connect [Provider]. The caller's [Rights] say which operations, archives and kinds of image are allowed.
package access

import "time"

// Caller is a person or program whose credentials have been checked.
type Caller struct {
	Name string `json:"name"`
	// Via tells apart callers of one name. It is [BuiltIn], [NamedToken], or "oidc" with the provider's subject.
	Via string `json:"via"`
	Rights
	// Expires is when the credentials end. It is zero if they never do.
	Expires time.Time `json:"expires,omitzero"`

	// token is nil for a user of the OIDC provider.
	token *Token
	// firstSession is the key of the session that began the caller's login. It is empty for a bearer token.
	firstSession string
}

// These are the values of [Caller.Via] for Akin's own tokens.
const (
	BuiltIn    = "built-in"
	NamedToken = "token"
)

// Guessable tells that the caller's token was chosen by a person, and is short.
func (c Caller) Guessable() bool { return c.token != nil && c.token.guessable }
