// Package access knows who is calling, and what they may see and do.
package access

import (
	"slices"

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

func (r Role) String() string { return [...]string{"anyone", "reader", "annotator", "admin"}[r] }

// Caller is a person or program whose credentials have been checked.
type Caller struct {
	Name string
	Role Role
	// Archives are those whose images the caller may see; nil is all.
	Archives []string
}

// Sees tells whether an archive is within the caller's scope.
func (c Caller) Sees(archive string) bool {
	return c.Archives == nil || slices.Contains(c.Archives, archive)
}

// Narrow returns the filter without what the caller may not see.
func (c Caller) Narrow(f search.Filter) search.Filter {
	f.Archives = intersect(f.Archives, c.Archives)
	return f
}

// intersect treats nil as everything.
func intersect(asked, allowed []string) []string {
	if asked == nil {
		return allowed
	}
	return slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return allowed != nil && !slices.Contains(allowed, name) })
}
