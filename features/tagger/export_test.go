package tagger

import "testing"

// UseTemporaryFiles makes even the smallest training keep its intermediate results on disk, until the test ends.
func UseTemporaryFiles(t testing.TB) {
	usual := maxExamplesInMemory
	maxExamplesInMemory = 0
	t.Cleanup(func() { maxExamplesInMemory = usual })
}
