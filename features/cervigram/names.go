package cervigram

import (
	"fmt"
	"slices"
	"strings"
)

// nameOf returns the name of a Stage or a Method from its list of names, or its number if the list has none.
func nameOf[T ~uint8](names []string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprint(uint8(v))
}

// parseName sets v to the index of text among names, whatever its case and separators. Empty text means the first name.
// The error calls the value what.
func parseName[T ~uint8](v *T, what string, names []string, text string) error {
	if text == "" {
		*v = 0
		return nil
	}
	withoutSeparators := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	i := slices.IndexFunc(names, func(name string) bool {
		return strings.EqualFold(withoutSeparators(name), withoutSeparators(text))
	})
	if i < 0 {
		return fmt.Errorf("unknown %s %.40q; use one of %s", what, text, strings.Join(names, ", "))
	}
	*v = T(i)
	return nil
}
