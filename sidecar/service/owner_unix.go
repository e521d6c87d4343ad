//go:build unix

package service

import (
	"io/fs"
	"syscall"
)

// ownerID returns the ID of the user who owns a file.
func ownerID(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }
