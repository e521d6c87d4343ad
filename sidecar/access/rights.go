package access

import (
	"fmt"
	"slices"

	"example.com/akin/sidecar/record"
)

// Role is how much a caller may do. Each role includes those before it.
type Role int

const (
	// Anyone is the role of a caller who has given no credentials.
	Anyone Role = iota
	// Reader may search and view.
	Reader
	// Annotator may correct tags and mark images.
	Annotator
	// Admin may run the installation.
	Admin
)

var roleNames = []string{"anyone", "reader", "annotator", "admin"}

func (r Role) String() string { return roleNames[r] }

// MarshalText implements [encoding.TextMarshaler].
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Role) UnmarshalText(text []byte) error {
	role := Role(slices.Index(roleNames, string(text)))
	if role < Reader {
		*r = Anyone
		return fmt.Errorf("role is %q; it must be one of %q", text, roleNames[Reader:])
	}
	*r = role
	return nil
}

// Grant gives access to data that no role includes.
type Grant string

const (
	// Cervigrams lets a caller see cervigrams.
	Cervigrams Grant = "cervigrams"
	// Names lets a caller see patients' names and birth dates, and file names, which often contain the patient's name.
	Names Grant = "names"
	// ReportText lets a caller read and search the radiologists' own reports.
	ReportText Grant = "report_text"
)

// Grants lists every grant.
var Grants = []Grant{Cervigrams, Names, ReportText}

// Rights are what a caller may see and do. They are stored as JSON.
type Rights struct {
	Role Role `json:"role"`
	// Archives are those whose images the caller may see. Nil stands for all archives.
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

// fullRights are those of the administrator, and of the command line on Akin's own machine.
var fullRights = Rights{Role: Admin, Grants: Grants}

// Sees tells whether the images of an archive may be seen.
func (r Rights) Sees(archive string) bool {
	return r.Archives == nil || slices.Contains(r.Archives, archive)
}

// Has tells whether a grant is among the rights.
func (r Rights) Has(grant Grant) bool { return slices.Contains(r.Grants, grant) }

// Covers tells whether other allows nothing that r does not.
func (r Rights) Covers(other Rights) bool {
	if other.Role > r.Role {
		return false
	}
	if other.Archives == nil && r.Archives != nil {
		return false
	}
	return all(other.Archives, r.Sees) && all(other.Grants, r.Has)
}

func all[T any](values []T, test func(T) bool) bool {
	for _, value := range values {
		if !test(value) {
			return false
		}
	}
	return true
}

// Kinds returns the kinds of image that may be seen, or nil if all may.
func (r Rights) Kinds() []record.Kind {
	if r.Has(Cervigrams) {
		return nil
	}
	return []record.Kind{record.Radiograph}
}

// SeesKind tells whether images of a kind may be seen.
func (r Rights) SeesKind(kind record.Kind) bool {
	return r.Kinds() == nil || slices.Contains(r.Kinds(), kind)
}

// Narrow returns the filter without what may not be seen. Do not set Kinds or Archives after it.
func (r Rights) Narrow(f record.Filter) record.Filter {
	f.Archives = intersect(f.Archives, r.Archives)
	f.Kinds = intersect(f.Kinds, r.Kinds())
	return f
}

// intersect returns the values that are in both lists. A nil list stands for all values.
func intersect[T comparable](asked, allowed []T) []T {
	if asked == nil {
		return allowed
	}
	forbidden := func(value T) bool { return allowed != nil && !slices.Contains(allowed, value) }
	return slices.DeleteFunc(slices.Clone(asked), forbidden)
}
