//go:build !unix

package service

import "io/fs"

func owner(fs.FileInfo) uint32 { return 0 }
