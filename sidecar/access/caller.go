// Package access knows who is calling, and what they may see and do.
package access

import (
	"fmt"
	"slices"
	"time"

	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

// Role is how much a caller may do. Each role includes those before it.
type Role int

// The roles. Anyone is that of a caller who has not said who they are.
const (
	Anyone    Role = iota
	Reader         // searches and looks
	Annotator      // corrects tags and marks images
	Admin          // runs the installation
)

var roleNames = []string{"anyone", "reader", "annotator", "admin"}

func (r Role) String() string { return roleNames[r] }

// MarshalText implements [encoding.TextMarshaler].
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Role) UnmarshalText(text []byte) error {
	if *r = Role(slices.Index(roleNames, string(text))); *r <= Anyone {
		*r = Anyone
		return fmt.Errorf("role is %q; it must be one of %q", text, roleNames[Reader:])
	}
	return nil
}

// Grant opens data that no role opens by itself.
type Grant string

// The grants.
const (
	Cervigrams Grant = "cervigrams"
	Names      Grant = "names" // with birth dates, and the names of files, which often hold the patient's
)

// Grants lists them all.
var Grants = []Grant{Cervigrams, Names}

// Rights are what a caller may see and do. They are stored as JSON.
type Rights struct {
	Role Role `json:"role"`
	// Archives are those whose images the caller may see; nil is all.
	Archives []string `json:"archives"`
	Grants   []Grant  `json:"grants"`
}

// ParseRights checks rights as a person wrote them.
func ParseRights(role string, archives, grants []string) (Rights, error) {
	r := Rights{Archives: archives, Grants: []Grant{}}
	for _, name := range grants {
		if !slices.Contains(Grants, Grant(name)) {
			return Rights{}, fmt.Errorf("the grant %q is not one of %q", name, Grants)
		}
		r.Grants = append(r.Grants, Grant(name))
	}
	err := r.Role.UnmarshalText([]byte(role))
	return r, err
}

// everything is the rights of the administrator, and of the command line on Akin's own machine.
var everything = Rights{Role: Admin, Grants: Grants}

// Caller is a person or program whose credentials have been checked.
type Caller struct {
	Name string `json:"name"`
	// Via tells apart callers of one name: it is [BuiltIn], [NamedToken], or "oidc" with the provider's subject.
	Via string `json:"via"`
	Rights
	// Expires is when the credentials end; zero is never.
	Expires time.Time `json:"expires,omitzero"`

	token *Token // nil for a user of the OIDC provider
}

// The values of [Caller.Via] for Akin's own tokens.
const (
	BuiltIn    = "built-in"
	NamedToken = "token"
)

// Sees tells whether an archive is within the scope.
func (r Rights) Sees(archive string) bool {
	return r.Archives == nil || slices.Contains(r.Archives, archive)
}

// Has tells whether a grant is among the rights.
func (r Rights) Has(grant Grant) bool { return slices.Contains(r.Grants, grant) }

// Covers tells whether other allows nothing that r does not.
func (r Rights) Covers(other Rights) bool {
	return r.Role >= other.Role && (r.Archives == nil || other.Archives != nil) && all(other.Archives, r.Sees) && all(other.Grants, r.Has)
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !holds(value) })
}

// Kinds returns the kinds of image that may be seen; nil is all.
func (r Rights) Kinds() []string {
	if r.Has(Cervigrams) {
		return nil
	}
	return []string{intake.Radiograph}
}

// SeesKind tells whether images of a kind may be seen.
func (r Rights) SeesKind(kind string) bool {
	return r.Kinds() == nil || slices.Contains(r.Kinds(), kind)
}

// Narrow returns the filter without what may not be seen. Do not set Kinds or Archives after it.
func (r Rights) Narrow(f search.Filter) search.Filter {
	f.Archives, f.Kinds = intersect(f.Archives, r.Archives), intersect(f.Kinds, r.Kinds())
	return f
}

// intersect treats nil as everything.
func intersect(asked, allowed []string) []string {
	if asked == nil {
		return allowed
	}
	return slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return allowed != nil && !slices.Contains(allowed, name) })
}
