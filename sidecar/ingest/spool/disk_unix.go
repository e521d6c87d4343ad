//go:build linux || darwin || freebsd

package spool

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"
)

// View maps the file into memory, so that reading its header does not read its pixels.
func (d disk) View(_ context.Context, name string, look func([]byte) error) (err error) {
	file, err := os.Open(d.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return look(nil)
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return err
	}
	defer syscall.Munmap(data) //nolint:errcheck // It fails only for memory that is not mapped.

	// A disk that cannot be read causes a memory fault. Turn that into a panic, and the panic into an error.
	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("reading the spool's %s: %v", name, fault)
		}
	}()
	return look(data)
}

func (d disk) Room() (free, total int64) {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(d.dataFolder, &stat); err != nil {
		return 0, 0
	}
	blockSize := int64(stat.Bsize) //nolint:unconvert // The type differs between systems.
	return int64(stat.Bavail) * blockSize, int64(stat.Blocks) * blockSize
}
