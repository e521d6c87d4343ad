package testrig

import (
	"strings"
	"testing"
)

// NodeModule returns the path of a module, such as "axe-core", which `npm ci` installs for the tests.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	path, err := tryCommand("", Tool(t, "node"), "--print", "require.resolve(process.argv[1])", name)
	if err != nil {
		Missing(t, "the npm package "+name+", which `npm ci` installs")
	}
	return strings.TrimSpace(path)
}
