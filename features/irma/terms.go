package irma

import (
	"maps"
	"slices"
)

// Terms returns the prefix of every term of an axis, each before those below it.
func (h *Hierarchy) Terms(a Axis) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.trees[a])), func(prefix string) bool { return prefix == "" })
}
