package access

import (
	"strings"
	"testing"
)

func TestATokensNameFitsAReportAndAPath(t *testing.T) {
	for name, valid := range map[string]bool{
		"j.okafor-2@north_1":    true,
		"7":                     true,
		strings.Repeat("ü", 64): true,

		"":                      false,
		strings.Repeat("a", 65): false,
		".a":                    false,
		"a/b":                   false,
		"a^b":                   false,
		"ada (2)":               false,
		"a\xff":                 false,
		"ADMINISTRATOR":         false,
	} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}
