// Package version tells which build of Akin is running.
package version

import "runtime/debug"

// release is set by the linker in release builds.
var release string

// String returns the release, or the module version that Go recorded, or "dev".
func String() string {
	if release != "" {
		return release
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "dev"
	}
	return info.Main.Version
}
