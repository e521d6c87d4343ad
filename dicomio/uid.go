package dicomio

import (
	"fmt"
	"math/big"
	"regexp"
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
// digit. It allows the leading zeros and empty components that PS3.5 9.1
// forbids and archives hold.
func ValidUID(uid string) bool {
	if uid == "" || len(uid) > 64 || uid[0] == '.' {
		return false
	}
	return strings.Trim(uid, "0123456789.") == ""
}

// safeUID has no character with a meaning in a path, a URL or a query, and does not start as a hidden file or a flag.
var safeUID = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z._-]{0,127}$`)

// SafeUID reports whether uid can name an object in a file name, a URL or a query, even if it is not valid. Devices
// write hexadecimal digits, UUIDs and more than 64 characters. Such a UID must not be copied into a new object.
func SafeUID(uid string) bool { return ValidUID(uid) || safeUID.MatchString(uid) }

// LooksLikeUID reports whether a text that a person has written is a [SafeUID], and not rather a word or a file's name.
func LooksLikeUID(text string) bool {
	return ValidUID(text) || SafeUID(text) && uidRoot.MatchString(text)
}

// uidRoot matches the first two components of a UID.
var uidRoot = regexp.MustCompile(`^[0-9]+\.[0-9]+\.`)
