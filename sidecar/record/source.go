package record

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// maxSourceKey is the most characters of a source key, as PostgreSQL cannot index thousands.
const maxSourceKey = 512

// SourceKey returns the form of a file's path by which an imported image is found, or "" for no path. It has the
// parts of the path from the last to the first, in lower case, each with a slash after it. So one path ends in another
// if its key starts with the other's.
func SourceKey(file string) string {
	// Cleaning a path that starts at the root also drops any leading "..".
	cleaned := path.Clean("/" + strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	if cleaned == "/" {
		return ""
	}
	parts := strings.Split(cleaned, "/")
	slices.Reverse(parts)
	return fmt.Sprintf("%.*s", maxSourceKey, strings.Join(parts, "/"))
}

// MayBeFrom tells whether a path can mean the file that the image was imported from. It can if one of the two paths
// ends in the other.
func (i *Instance) MayBeFrom(file string) bool {
	own, other := SourceKey(i.Source), SourceKey(file)
	if own == "" || other == "" {
		return false
	}
	return strings.HasPrefix(own, other) || strings.HasPrefix(other, own)
}
