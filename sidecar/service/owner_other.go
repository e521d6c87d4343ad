//go:build !unix

package service

import "io/fs"

// ownerID returns 0, since this system has no numeric user IDs.
func ownerID(fs.FileInfo) uint32 { return 0 }
