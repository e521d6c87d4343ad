package dicomio

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/google/uuid"
)

// NewUID returns a random UID below the root 2.25 (PS3.5 B.2).
func NewUID() string { return uidOf(uuid.New()) }

// DerivedUID returns a UID below the root 2.25 that the parts alone decide,
// on every machine and in every version.
func DerivedUID(parts ...string) string {
	name := []byte(ImplementationClassUID)
	for _, part := range parts {
		name = fmt.Appendf(name, " %d:%s", len(part), part)
	}
	return uidOf(uuid.NewSHA1(uuid.NameSpaceOID, name))
}

func uidOf(id uuid.UUID) string { return "2.25." + new(big.Int).SetBytes(id[:]).String() }

// ValidUID reports whether uid is at most 64 digits and dots and starts with a
// digit, which makes it safe as a file name or in a URL. It allows the leading
// zeros and empty components that PS3.5 9.1 forbids and archives hold.
func ValidUID(uid string) bool {
	if uid == "" || len(uid) > 64 || uid[0] == '.' {
		return false
	}
	return strings.Trim(uid, "0123456789.") == ""
}
