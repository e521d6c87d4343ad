// Package formats tests that what earlier versions stored still opens, whole. It has no code of its own.
//
// Each folder in testdata was written by one version, from phantoms. Once that version is released, its folder must
// never be changed or removed.
// When a stored format changes, add another:
//
//	go test ./sidecar/e2e/formats -run Write -write NAME
package formats
